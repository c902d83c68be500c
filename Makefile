PYTHON ?= python3
BIN := .venv/bin

.PHONY: run demo test test-js test-browser test-package lint lint-js bench soak docs aws

run: .venv/.run
	@exec $(BIN)/postbox serve $(ARGS)

demo: .venv/.run
	@exec $(BIN)/postbox demo $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n auto --maxprocesses 4 $(ARGS)

test-js: node_modules/.installed
	@npm test --silent

test-browser: .venv/.browser
	$(BIN)/pytest -m browser $(ARGS)

test-package: .venv/.package .venv-aws/.installed
	$(BIN)/pytest -m package $(ARGS)

aws: .venv-aws/.installed
	@echo "Ready. Deploy with: .venv-aws/bin/postbox aws:deploy --stage prod" >&2

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js: node_modules/.installed
	@npm run lint --silent

bench: .venv/.bench
	-@$(MAKE) --no-print-directory .venv-aws/.installed
	$(BIN)/python -m tests.benchmarks $(ARGS)

soak: .venv/.dev
	$(BIN)/python -m tests.soak $(ARGS)

docs: .venv/.dev
	$(BIN)/python -m tests.reference

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Postbox needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

EXTRAS_dev := [dev]
EXTRAS_browser := [dev,browser]
EXTRAS_package := [dev,package]
EXTRAS_bench := [dev,bench]

# requirements.txt pins what Lambda ships, so a laptop and the tests run the same versions.
.venv/.run .venv/.dev .venv/.browser .venv/.package .venv/.bench: .venv/.%: pyproject.toml requirements.txt | $(BIN)/pip
	@echo "Installing into .venv ..." >&2
	@$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.txt -e '.$(EXTRAS_$*)' >&2
	@touch $@

node_modules/.installed: package.json package-lock.json
	@echo "Installing into node_modules ..." >&2
	@npm ci --no-audit --no-fund --loglevel error >&2
	@touch $@

# Lambda gets the Python that packages, which must be 3.12 or newer.
.venv-aws/bin/pip:
	@python="$$(infra/find-python $(PYTHON))" && "$$python" -m venv --clear .venv-aws

.venv-aws/.installed: pyproject.toml requirements.txt | .venv-aws/bin/pip
	@echo "Installing into .venv-aws ..." >&2
	@.venv-aws/bin/pip install --quiet --disable-pip-version-check -c requirements.txt -e . >&2
	@touch $@

PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench docs

run: .venv/.run
	@exec $(BIN)/postbox serve $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n auto --maxprocesses 4 $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python -m tests.benchmarks $(ARGS)

docs: .venv/.dev
	$(BIN)/python -m tests.reference

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Postbox needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

EXTRAS_dev := [dev]
EXTRAS_bench := [dev,bench]

# requirements.txt pins what Lambda ships, so a laptop and the tests run the same versions.
.venv/.run .venv/.dev .venv/.bench: .venv/.%: pyproject.toml requirements.txt | $(BIN)/pip
	@echo "Installing into .venv ..." >&2
	@$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.txt -e '.$(EXTRAS_$*)' >&2
	@touch $@

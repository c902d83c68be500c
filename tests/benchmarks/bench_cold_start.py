"""The collector Lambda's cold start, beside a plain `chalice package` app that runs one query."""

import json
import os
import shutil
import time

from chalicelib.access import tokens
from tests.benchmarks.harness import medians, report
from tests.support import artefact
from tests.support.aws_account import Account, moto_server
from tests.support.collector import JOBS, add_jobs, gateway_event

PLAIN_APP = """
import json, os
import boto3, psycopg, pydantic
from chalice import Chalice

app = Chalice(app_name="plain")

@app.route("/api/collector/jobs/lease", methods=["POST"])
def lease():
    stored = boto3.client("secretsmanager").get_secret_value(
        SecretId=os.environ["DATABASE_SECRET_ARN"])
    login = json.loads(stored["SecretString"])
    with psycopg.connect(
        os.environ["DATABASE_URL"], user=login["username"], password=login["password"]
    ) as db:
        return {"job": db.execute("select 1").fetchone()[0]}
"""


def package_plain_app(folder):
    (folder / ".chalice").mkdir(parents=True)
    config = {"version": "2.0", "app_name": "plain", "lambda_architecture": artefact.ARCHITECTURE}
    (folder / ".chalice" / "config.json").write_text(json.dumps(config))
    (folder / "app.py").write_text(PLAIN_APP)
    pins = (artefact.ROOT / "requirements.txt").read_text().splitlines()
    same = [p for p in pins if p.startswith(("boto", "psycopg", "pydantic==", "pydantic-core"))]
    (folder / "requirements.txt").write_text("\n".join(same))
    artefact.python(artefact.PYTHON.with_name("chalice"), "package", "out", cwd=folder)
    shutil.unpack_archive(folder / "out" / "deployment.zip", folder / "code")
    return folder / "code"


def run(bench):
    if os.uname().sysname != "Linux" or not artefact.PYTHON.exists():
        print("Not measured: this needs Linux, and the Python 3.12 or newer of `make aws`.")
        return
    rounds = 31 if bench.full else 11
    (release := bench.folder / "release").mkdir()
    ours, plain = artefact.package(release), package_plain_app(bench.folder / "plain")
    template = json.loads((release / "out" / "application.json").read_bytes())
    with bench.runtime() as rt, moto_server() as url:
        variables = Account(url, bench.server_url).variables(template, rt.settings.database_url)
        add_jobs(rt, *(f"creator{number}" for number in range(1000)))
        token = tokens.issue(rt, "bench", "collector")
        event = gateway_event("POST", f"{JOBS}/lease", token, {"source": "instagram"})
        peaks = {ours: 0, plain: 0}

        def cold_start(code):
            start = time.time()
            result = artefact.invoke(code, "app.app", variables, [event], record=False)
            assert json.loads(result.replies[0]["body"])["job"], result.replies
            peaks[code] = max(peaks[code], result.peak)
            return result.answered_at - start

        times = medians(rounds, ours=lambda: cold_start(ours), plain=lambda: cold_start(plain))
    report("Plain Chalice app, new process to first query", times["plain"] * 1000, "ms")
    report("Postbox, new process to first lease", times["ours"] * 1000, "ms")
    report("Postbox / plain", times["ours"] / times["plain"], at_most=0.6)
    report("Plain Chalice app, peak memory", peaks[plain], "MB")
    report("Postbox, peak memory", peaks[ours], "MB", at_most=128)

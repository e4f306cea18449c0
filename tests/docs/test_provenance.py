"""Exports are repeatable, and the examples work with MLflow, DVC and git themselves."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
import yaml

import freshsplit
from freshsplit import FreshsplitWarning
from tests.docs import samples
from tests.docs.pages import bash, blocks
from tests.helpers import contents, ids, quiet, rows, run, sealed

pytestmark = quiet
MLFLOW, DVC, JOB = (block.text for block in blocks("provenance.md", "python", "yaml"))
GIT = "git -c user.name=a -c user.email=a@example.invalid"


def exported(ledger, folder, **how):
    ledger.export(folder, **how)
    return {path.relative_to(folder): data for path, data in contents(folder).items()}


def test_the_manifest_has_the_version_its_digest_and_those_of_the_files():
    ledger = sealed(rows(a=20, b=20))
    ledger.add(rows(100, a=9))
    export = ledger.export("data", at=1)
    sha256 = lambda path: hashlib.sha256(Path(path).read_bytes()).hexdigest()  # noqa: E731
    assert json.loads(Path(export.manifest).read_text()) == {
        "version": 1,
        "digest": sha256("splits/versions/000001.json"),
        "format": "parquet",
        "sealed": ["test"],
        "files": {Path(path).name: sha256(path) for path in export.files.values()},
    }
    assert export.digest == ledger.status(at=1).digest != ledger.status().digest


@pytest.mark.parametrize("format", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_a_version_exports_the_same_bytes_until_a_purge(format):
    data = rows(a=60, b=40)
    ledger = sealed(data, reserve=10)
    then, first = exported(ledger, "then", format=format), ids(ledger, "train")[0]
    ledger.add(rows(200, a=30).assign(x="text", more=1))
    ledger.add(data[:20].assign(x=0.5), update=True)
    ledger.remove(first)
    ledger.refresh()
    shutil.rmtree("splits/values/cache1", ignore_errors=True)
    assert exported(ledger, "now", format=format, at=1) == then
    ledger.remove(first, purge=True)
    with pytest.warns(FreshsplitWarning, match="purged"):
        assert exported(ledger, "purged", format=format, at=1) != then


def test_an_mlflow_run_records_which_version_it_used(fresh_samples, monkeypatch):
    folder = fresh_samples()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{folder}/mlflow.db")
    exec(MLFLOW, variables := samples.variables())
    mlflow, ledger = variables["mlflow"], variables["ledger"]
    recorded = mlflow.last_active_run()
    assert recorded.data.params == {"splits.version": "2", "splits.digest": ledger.status().digest}
    assert recorded.data.metrics == {"test.accuracy": variables["score"].value}

    ledger.add("hospital-3.csv")
    again = ledger.export("again", at=recorded.data.params["splits.version"])
    kept = mlflow.artifacts.load_text(f"{recorded.info.artifact_uri}/.freshsplit-export.json")
    assert kept == Path(again.manifest).read_text()

    ledger.set(feedback="pass-fail", pass_mark=0.01)
    exec(MLFLOW, variables)
    assert mlflow.last_active_run().data.metrics == {"test.passed": 1}


def test_a_dvc_stage_runs_again_only_when_the_ledger_has_changed(fresh_samples):
    folder = fresh_samples()
    Path("dvc.yaml").write_text(DVC)

    def runs(before=""):
        printed = bash(f"{before}\ndvc repro", DVC_SITE_CACHE_DIR=str(folder / ".site"))
        return "Exported version" in printed

    assert runs("git init -q; dvc init -q")
    run("score final.csv --split test")
    run("tag release-1")
    run("add hospital-2.csv")
    assert not runs()
    run("add hospital-3.csv")
    assert runs()
    assert json.loads(Path("data/.freshsplit-export.json").read_text())["version"] == 3


def test_a_ci_job_keeps_its_looks_whether_or_not_the_score_passes(fresh_samples):
    fresh_samples()
    bash(f"git init -q; git add splits; {GIT} commit -qm a; git clone -q --bare . origin.git")
    steps = [step for step in yaml.safe_load(JOB)["jobs"]["score"]["steps"] if "run" in step]
    *checks, score, keep = steps
    assert keep["if"] == "always()"
    Path("wrong.csv").write_text(Path("final.csv").read_text().replace(",1\n", ",0\n"))
    # Both jobs start before either has pushed.
    jobs = {"good": ("final.csv", 0), "bad": ("wrong.csv", 1)}
    for name, (file, _) in jobs.items():
        bash(f"git clone -q origin.git {name}; mkdir {name}/raw; cp hospital-[12].csv {name}/raw")
        shutil.copy(file, f"{name}/final.csv")
    for name, (_, status) in jobs.items():
        for step in checks:
            bash(step["run"], folder=name)
        bash(score["run"], status, name, GITHUB_SHA=name)
        bash(keep["run"], folder=name)
    bash("git clone -q origin.git later")
    (board,) = freshsplit.open("later/splits").leaderboard()
    assert [(e.name, e.passed) for e in board.entries] == [("good", True), ("bad", False)]
    assert not Path("later/splits/values").exists()

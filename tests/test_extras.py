import sys

import pytest

import freshsplit
from freshsplit import UsageError
from freshsplit._inputs.pictures import hash_pictures
from tests.helpers import guesses, rows, run, sealed, write

NEEDS = {
    "datasets": ("datasets", lambda ledger: ledger.read("train", frame="datasets")),
    "chrf": ("sacrebleu", lambda ledger: ledger.score(guesses(rows(a=20)), metric="chrf")),
    "inspect": ("inspect_ai", lambda ledger: ledger.score(write("run.eval", "PK"))),
    "polars": ("polars", lambda ledger: ledger.read("train", frame="polars")),
    "spark": ("pyspark", lambda _: freshsplit.open(engine="spark").read("train")),
    "pictures": ("imagehash", lambda _: hash_pictures([])),
}


@pytest.mark.parametrize("extra", NEEDS)
def test_a_missing_extra_gives_the_install_command(extra, monkeypatch):
    (module, work), ledger = NEEDS[extra], sealed(rows(a=20))
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(UsageError, match=rf'Run: pip install "freshsplit\[{extra}\]"'):
        work(ledger)


def test_so_does_the_server(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install "freshsplit[server]"' in run("serve", 2).stderr

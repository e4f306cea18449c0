"""A program written against a release keeps working."""

import dataclasses
import json
import pkgutil
from pathlib import Path

import freshsplit
from tests.helpers import rows, run, sealed
from tests.surface import surface

PINNED = set(Path(__file__).with_name("public.txt").read_text().splitlines())


def test_nothing_public_is_lost_or_changed():
    assert not sorted(PINNED - set(surface()))


def test_nothing_becomes_public_unnoticed():
    assert not sorted(set(surface()) - PINNED), "If it is meant, add it to tests/public.txt."
    modules = [module.name for module in pkgutil.iter_modules(freshsplit.__path__)]
    assert [name for name in modules if not name.startswith("_")] == ["errors"]


def test_the_json_has_the_keys_of_the_result():
    ledger = sealed(rows(a=20, b=20))
    expected = json.loads(json.dumps(dataclasses.asdict(ledger.status())))
    assert json.loads(run("status --json").stdout) == expected

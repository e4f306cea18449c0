import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

_SHARED = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "explore", settings.get_profile("seeded"), derandomize=False, phases=[Phase.generate]
)
settings.load_profile("explore" if "EXPLORE" in os.environ else "seeded")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FRESHSPLIT_LEDGER", raising=False)


@pytest.fixture
def shared():
    if not _SHARED.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return _SHARED

"""A new environment outside the checkout runs the quick start. `make installs` runs this."""

import os
import sys
from pathlib import Path

import pytest

from tests.docs.pages import ROOT, bash, blocks

PYTHONS = os.environ.get("PYTHONS", "").split()
_READ = "python -c \"import freshsplit; freshsplit.open().read('train', frame='{}')\""
NEEDS_EXTRA = {
    "datasets": _READ.format("datasets"),
    "polars": _READ.format("polars"),
    "server": "freshsplit serve",
    "spark": "freshsplit export data --engine spark",
    "pictures": "freshsplit init photos --duplicates near --ledger other",
}


@pytest.mark.skipif(not PYTHONS, reason="it takes minutes; see `make installs`")
@pytest.mark.parametrize("python", PYTHONS or [sys.executable])
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_a_base_install_runs_the_quick_start_and_names_what_it_lacks(python, way, fresh_samples):
    folder = fresh_samples() / "user"
    bash(f"mkdir user; mv photos user; {python} -m venv env")
    inside = {"folder": folder, "scripts": Path("env/bin").absolute(), "PYTHONPATH": ""}
    if way == "wheel":
        bash(f"pip wheel --no-deps --no-build-isolation --wheel-dir {folder} {ROOT}")
    bash(f"pip install {'*.whl' if way == 'wheel' else f'git+{ROOT.as_uri()}'}", **inside)
    script, commands = (
        b.text for b in blocks("README.md", "python", "sh") if b.heading == "Quick start"
    )
    (folder / "start.py").write_text(script)
    assert bash(f"python start.py\n{commands}", **inside).startswith("accuracy 0.9")

    for extra, line in NEEDS_EXTRA.items():
        told = bash(line, 2 if line.startswith("freshsplit") else 1, **inside)
        assert told.endswith(f'Run: pip install "freshsplit[{extra}]"\n')
    # The name is enough, though the project is in no index, since it is installed.
    bash(f'pip install "freshsplit[polars]"; {NEEDS_EXTRA["polars"]}', **inside)

import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from tests.docs import samples


@pytest.fixture(scope="session")
def _sample_folder(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("samples")):
        samples.write_files()
        samples.start_ledger()
    return folder


@pytest.fixture
def fresh_samples(_sample_folder, tmp_path_factory, monkeypatch):
    """Each call moves into a new copy of the sample files and their ledger."""

    def enter():
        copy = tmp_path_factory.mktemp("example")
        monkeypatch.chdir(shutil.copytree(_sample_folder, copy, dirs_exist_ok=True))
        return Path.cwd()

    return enter

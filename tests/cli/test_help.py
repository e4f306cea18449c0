import subprocess
import sys

import pytest
from typer.main import get_command

from freshsplit._cli import app
from tests.helpers import rows, run, start

COMMANDS = list(get_command(app).commands)


def test_help_lists_every_command_under_a_heading():
    text = run("--help").stdout
    assert text.index("Build:") < text.index("  init ") < text.index("Read:")
    assert all(f"\n  {name} " in text for name in COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_names_values_in_words_and_not_by_python_types(name):
    text = run(f"{name} --help").stdout
    assert text.startswith(f"Usage: freshsplit {name} ")
    assert not [mark for mark in ("<str", "<int", "<list", "<bool", "<path", "[[") if mark in text]


@pytest.mark.parametrize("argument", ["--help", "status"])
def test_help_and_status_load_nothing_slow(argument):
    start(rows(a=20, b=20), group="x", duplicates="ignore")
    program = "from freshsplit._cli import app; app()"
    command = [sys.executable, "-X", "importtime", "-c", program, argument]
    lines = subprocess.run(command, capture_output=True, check=True, text=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in loaded
    assert loaded.isdisjoint({"duckdb", "numpy", "pandas", "pyarrow", "pyspark", "rich.console"})


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("add more.csv --label y", "remembers --label from `init`.\nLeave it out here, or start a"),
        ("set --content=text", "remembers --content"),
        ("add more.csv --splits 80/20", "change it with `freshsplit set --splits`"),
        ("add more.csv --lable y", "No such option: --lable"),
        ("status --encoding cp1252", "No such option: --encoding"),
        ("simulate --label y", "No such option: --label"),
        ("set --splits", "requires an argument"),
    ],
)
def test_a_setting_given_to_another_command_is_told_where_it_belongs(line, told):
    assert told in run(line, 2).stderr

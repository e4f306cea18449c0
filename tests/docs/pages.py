"""The manual's examples, and ways to run them."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.helpers import run

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
_SHORTER = {
    r"--against corpus(?! --)": "--against corpus --duplicates near",
    r"--repetitions \d+": "--repetitions 1",
    r" --orders \d+": "",
    r"^freshsplit replay": "freshsplit replay --orders 1",
    r"estimator=tree": "orders=1, estimator=tree",
}
_ELSEWHERE = ("make ", "pip install ", ".venv/bin/")
"""Installs, tests and benchmarks."""


class Block(NamedTuple):
    heading: str
    language: str
    text: str


def blocks(page, *languages):
    found, heading = [], ""
    pattern = r"^#+ ([^\n]*)|^```(\w*)\n(.*?)^```"
    for title, language, text in re.findall(pattern, PAGES[page].read_text(), re.S | re.M):
        heading = title or heading
        if language in languages:
            found.append(Block(heading, language, text))
    return found


def lines(script):
    """Its commands, without comments."""
    joined = script.replace("\\\n", " ").splitlines()
    return [line for each in joined if (line := re.sub(r"(^|\s+)# .*", "", each))]


def environment(scripts=None):
    """With the commands of a Python environment, by default this one, first on the path."""
    path = f"{scripts or Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return os.environ | {"PATH": path}


def bash(script, status=0, folder=None, scripts=None, **variables):
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=folder,
        env=environment(scripts) | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr * bool(status)


def shortened(example):
    for long, short in _SHORTER.items():
        example = re.sub(long, short, example)
    return example


def command(line):
    """In this process, which is quicker, unless it needs a shell."""
    line = shortened(line)
    if line.startswith(_ELSEWHERE):
        for script in re.findall(r"(?:benchmarks|examples|tests)[./]\w+(?:/\w+)?", line):
            assert list(ROOT.glob(f"{script.replace('.', '/')}*")), line
        return None
    if line.startswith("freshsplit ") and not re.search(r"[$*>|]", line):
        return run(line.removeprefix("freshsplit ")).stdout
    return bash(line)


def console(text):
    """Each command must print what follows it, where `...` is anything."""
    for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
        line, _, expected = step.partition("\n")
        expected, printed = expected.replace("\n...\n", "...\n"), command(line)
        assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed

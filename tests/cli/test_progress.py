"""The progress bar, and what a quick command does not import."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.helpers import rows, save

AT_ONCE = "from freshsplit import _cli, _views; _views.progress.DELAY = 0; _cli.app()"


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_long_work_shows_a_bar_on_a_terminal_and_nowhere_else():
    command = [sys.executable, "-c", AT_ONCE, "init", save(rows(a=20), "1.csv"), "--dry-run"]
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as run:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
        result = run.stdout.read()
    os.close(screen)
    assert "━" in shown.decode()
    piped = subprocess.run(command, capture_output=True, check=True)
    assert (piped.stdout, piped.stderr) == (result, b"")

from importlib.metadata import version

import pytest

from tests.docs.pages import bash
from tests.helpers import rows, run, sealed


def test_version_is_that_of_the_package():
    assert run("--version").stdout == f"freshsplit {version('freshsplit')}\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("re", "refresh remove replay report restore"),
        ("token r", "revoke"),
        ("export data --with", "--with-reserve"),
        ("init rows.csv --workflow w", "waterfall"),
        ("score a.csv --ledger other --split p", "private public"),
        ("score a.csv --split p", ""),
    ],
)
def test_bash_completes_with_the_script_that_is_shown(typed, offered):
    sealed(rows(a=40), "other", splits="train,public=10,private=10")
    script = f"""
        freshsplit --show-completion > shown; source ./shown
        COMP_WORDS=(freshsplit {typed}); COMP_CWORD={len(typed.split())}
        _freshsplit_completion freshsplit; echo "${{COMPREPLY[@]}}" """
    assert sorted(bash(script).split()) == offered.split()

"""A result as Python shows it: the terminal's words, and in a notebook with true tables."""

from freshsplit._views.results import view
from freshsplit._views.text import as_lines


def as_text(result: object) -> str:
    return "\n".join(as_lines(view(result)))


def as_html(result: object) -> str:
    from freshsplit._report.html import render

    return render("notebook.html", blocks=view(result))

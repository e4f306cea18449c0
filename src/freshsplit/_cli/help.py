"""Help as plain text, under headings. Importing Rich for it would take a third of the time."""

from collections.abc import Iterable
from typing import Any

from typer.core import TyperCommand, TyperGroup

from freshsplit._cli.examples import EXAMPLES


class _WithExamples:
    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        """Unwrapped, so that they can be pasted."""
        lines = EXAMPLES[ctx.command_path.removeprefix(ctx.find_root().command_path).strip()]
        with formatter.section("Examples" if len(lines) > 1 else "Example"):
            formatter.write("".join(f"  freshsplit {line}\n" for line in lines))


class Command(_WithExamples, TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (each for each in self.params if each.param_type_name == "argument")
        names = (_name(each) if each.required else f"[{_name(each)}]" for each in arguments)
        return [*names, "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        entries = []
        for each in self.get_params(ctx):
            if each.param_type_name == "argument":
                entries.append(("Arguments", _name(each), getattr(each, "help", "") or ""))
            elif record := each.get_help_record(ctx):
                entries.append((getattr(each, "rich_help_panel", None) or "Options", *record))
        _write(formatter, entries)


class Commands(_WithExamples, TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        commands: dict[str, Any] = dict(self.commands)
        entries = (
            (command.rich_help_panel, name, command.help.partition("\n")[0])
            for name, command in commands.items()
        )
        options = (each.get_help_record(ctx) for each in self.get_params(ctx))
        _write(formatter, [*entries, *(("Options", *record) for record in options if record)])


def _name(argument: Any) -> str:
    return str(argument.metavar or argument.name.upper())


def _write(formatter: Any, entries: Iterable[tuple[str, str, str]]) -> None:
    sections: dict[str, list[tuple[str, str]]] = {}
    for heading, name, text in entries:
        sections.setdefault(heading, []).append((name, text))
    for heading, lines in sections.items():
        with formatter.section(heading):
            formatter.write_dl(lines)

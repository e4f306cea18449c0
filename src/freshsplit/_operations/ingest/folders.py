"""The settings that follow where the first batch is a folder of files."""

from collections.abc import Mapping, Sequence
from typing import Any

from freshsplit._inputs.catalogue import LABEL, SPLIT
from freshsplit._inputs.formats import LINKS
from freshsplit._inputs.sources import Source
from freshsplit._model.arguments import updated
from freshsplit._model.settings import CLASSIFICATION, COMPANIONS, PATH, PICTURE, Settings
from freshsplit._model.warnings import warn
from freshsplit._model.words import fold
from freshsplit.errors import InputError, UsageError


def settings_for(
    sources: Sequence[Source], settings: Settings, given: Mapping[str, Any]
) -> tuple[Settings, Mapping[str, Any]]:
    """Returns the settings, and the keywords that they come from."""
    folders = [source.content for source in sources if source.format == LINKS]
    if not folders:
        return settings, given
    if len(folders) < len(sources):
        raise InputError("A folder of files and a table cannot be one batch.", "Give one kind.")
    if PATH in map(fold, (*settings.id, *settings.content)):
        raise UsageError(
            "A path tells its file's class, and changes when the folder moves.",
            "Leave out --id and --content: a file is known by its content.",
        )
    columns = {name for table in folders for name in table.column_names}  # type: ignore[union-attr]
    chosen = {name: value for name, value in given.items() if value is not None}
    if LABEL in columns:
        chosen = {"label": LABEL, "task": CLASSIFICATION} | chosen
    elif COMPANIONS not in columns:
        warn(
            f"{sources[0].name} has no class folders, so each file is a row without a label. "
            "If the files are tables, name them instead of their folder."
        )
    if SPLIT in columns and not settings.split_column:
        warn(f"The folders' own split is not kept. To adopt it, add --split-column {SPLIT}.")
    near = {PATH: PICTURE} if settings.ties_near else {}
    return updated(Settings(files=True, near=near), chosen), chosen

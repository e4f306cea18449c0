"""What `init`, `add` or `split` is asked to do with a batch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from freshsplit._inputs.columns import hints_for
from freshsplit._inputs.sources import Source, resolve_sources, saved_splits, sources_by_split
from freshsplit._model.arguments import updated
from freshsplit._model.conflicts import refuse_conflicts
from freshsplit._model.plan import BatchKind
from freshsplit._model.reading import parse_reading
from freshsplit._model.settings import Settings
from freshsplit._model.warnings import warn
from freshsplit._operations.ingest.adoption import for_splits, unsized
from freshsplit._operations.ingest.file_columns import with_file_columns
from freshsplit._operations.ingest.folders import settings_for
from freshsplit._operations.ingest.path_hints import Files, hint_in
from freshsplit.errors import UsageError


@dataclass(frozen=True)
class BatchRequest:
    settings: Settings
    given: Mapping[str, Any] = field(default_factory=dict)
    """The keywords that the settings came from."""
    name: str | None = None
    kind: BatchKind = "sample"
    append: bool = False
    update: bool = False
    sync: bool = False
    force: bool = False
    with_purged: bool = False
    hold_out: bool = False
    tells_drift: bool = True
    is_stored: bool = True


def first_batch(
    data: object, given: Mapping[str, Any], is_stored: bool = True
) -> tuple[list[Source], BatchRequest]:
    """A folder of files brings settings of its own, such as its label. So does a dict of splits."""
    data = saved_splits(data)
    if isinstance(data, Mapping):
        given = for_splits(data, given)
    if given.get("split_column"):
        given = {**given, "splits": unsized(given.get("splits"))}
    settings = updated(Settings(), given)
    if given.get("repair") and not settings.split_column:
        raise UsageError(
            "--repair needs --split-column.", "A split that is made here has no leaks."
        )
    how = parse_reading(given), hints_for(settings), is_stored
    sources = (
        sources_by_split(data, *how) if isinstance(data, Mapping) else resolve_sources(data, *how)
    )
    sources = with_file_columns(sources, settings)
    request = BatchRequest(*settings_for(sources, settings, given))
    if settings.keep is not None:
        refuse_conflicts(request.settings, settings)
    if request.settings.files and (hint := hint_in(Files.of(sources), request.settings)):
        warn(f"{hint.sign} This split may part them. To prevent that, {hint.cure}.")
    return sources, request

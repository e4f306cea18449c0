"""Give the files of a folder further columns: from their paths, and from tables that name them."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from freshsplit._backends import open_backend
from freshsplit._batch.loaded import load
from freshsplit._inputs.annotated.dataset import name_of, stem_of
from freshsplit._inputs.catalogue import LABEL, SPLIT
from freshsplit._inputs.columns import lay_over
from freshsplit._inputs.companions import is_layout
from freshsplit._inputs.sources import Hints, Source
from freshsplit._model.commit import ROW_ID
from freshsplit._model.path_patterns import PathPattern
from freshsplit._model.settings import (
    ANNOTATIONS,
    COMPANIONS,
    DETAILS,
    DIGEST,
    HEIGHT,
    PATH,
    WIDTH,
    Settings,
)
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, fold, quoted
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import InputError, UsageError

Columns = dict[str, list[str | None]]


def with_file_columns(sources: Sequence[Source], settings: Settings) -> list[Source]:
    """Beside a folder, a table is no source of rows."""
    folders = [source for source in sources if source.has_files]
    if not folders:
        if settings.path_pattern and not settings.files:
            raise UsageError("--path-pattern is for a folder of files.", "Leave it out.")
        return [*sources]
    if settings.path_pattern:
        folders = [_with_pattern(each, PathPattern(settings.path_pattern)) for each in folders]
    for table in (source for source in sources if not source.has_files):
        cells = _cells(table, settings)
        folders = [_with(each, _joined(each, cells, table.name)) for each in folders]
    return folders


def steps_of(source: Source) -> list[list[str]]:
    """Each file's path from the folder."""
    paths = source.files[PATH].to_pylist()
    return [path.removeprefix(f"{source.root}/").split("/") for path in paths]


def matched(pattern: PathPattern, steps: list[str]) -> tuple[str, ...] | None:
    """Leading folders such as `train` and `images` need no mention, and nor do any for a name."""
    if len(pattern.steps) == 1:
        return pattern.match(steps[-1:])
    skipped = [*map(is_layout, steps[:-1]), False].index(False)
    if SPLIT in map(fold, pattern.names):
        skipped = [step.lower() == "images" for step in [*steps[:-1], ""]].index(False)
    able = [steps[at:] for at in range(skipped, -1, -1)]
    if pattern.steps[0].startswith("{"):
        able = able[:1]
    able.sort(key=lambda each: len(each) != len(pattern.steps))
    return next(filter(None, map(pattern.match, able)), None)


def _with_pattern(source: Source, pattern: PathPattern) -> Source:
    steps = steps_of(source)
    found = [matched(pattern, each) for each in steps]
    if missed := [each for each, its in zip(steps, found, strict=True) if not its]:
        raise InputError(
            f"The path pattern {quoted(pattern.text)} does not fit {counted(len(missed), 'file')} "
            f"of {source.name}, such as {quoted('/'.join(missed[0]))}.",
            "Give a --path-pattern that fits every path from that folder.",
        )
    table = source.files
    folders = [step for step in pattern.steps[:-1] if fold(step) != f"{{{SPLIT}}}"]
    if folders and "{" in folders[0] and has_class_folders(table):
        source = replace(source, content=table.drop_columns(LABEL))
    cells = zip(*filter(None, found), strict=True)
    return _with(source, dict(zip(pattern.names, map(list, cells), strict=True)))


def has_class_folders(table: pa.Table) -> bool:
    return LABEL in table.column_names and ANNOTATIONS not in table.column_names


def _cells(source: Source, settings: Settings) -> Columns:
    """As they were written."""
    hints = Hints(codes=(*settings.group, *settings.id))
    with open_backend(Snapshot()) as backend:
        loaded = load(backend, [replace(source, hints=hints)])
        cells = loaded.cells(layout := lay_over(loaded.headers, Settings()))
        return {name: cells.texts(at).to_pylist() for at, name in enumerate(layout.names)}


def _joined(source: Source, cells: Columns, table: str) -> Columns:
    """By the column that names most files, or else by one that the files have too."""
    steps = steps_of(source)
    paths = ["/".join(each).casefold() for each in steps]
    found = {name: _lines(paths, column) for name, column in cells.items()}
    key = max(found, key=lambda name: sum(map(bool, found[name])))
    own = {fold(name): name for name in source.files.column_names if name != LABEL}
    shared = next((name for name in cells if fold(name) in own), None)
    if not any(lines := found[key]) and shared:  # such as the patient
        key, by_value = shared, dict[str, list[int]]()
        for at, cell in enumerate(cells[key]):
            by_value.setdefault(fold(cell or ""), []).append(at)
        values = source.files[own[fold(key)]].to_pylist()
        lines = [by_value.get(fold(str(value)), []) for value in values]
    else:
        _refuse_namesakes(lines, steps, cells[key], table, key)
    if not any(lines):
        raise InputError(
            f"No column of {table} names the files of {source.name}, such as "
            f"{quoted('/'.join(steps[0]))}.",
            "Beside a folder, a table describes its files. Give it a column with their names.",
        )
    others = {name: column for name, column in cells.items() if name not in (key, ROW_ID)}
    for its, path in zip(lines, steps, strict=True):
        if len({tuple(column[at] for column in others.values()) for at in its}) > 1:
            raise InputError(
                f"{table} has {len(its)} different rows for {quoted('/'.join(path))}.",
                f"Keep one; or in {quoted(key)}, give each file's folder too.",
            )
    if lacking := [path for its, path in zip(lines, steps, strict=True) if not its]:
        warn(
            f"{table} has no row for {counted(len(lacking), 'file')} of {source.name}, such as "
            f"{quoted('/'.join(lacking[0]))}."
        )
    return {n: [column[its[0]] if its else None for its in lines] for n, column in others.items()}


def _refuse_namesakes(
    lines: list[list[int]], steps: list[list[str]], cells: list[str | None], table: str, key: str
) -> None:
    claimed = dict[int, list[str]]()
    for its, path in zip(lines, steps, strict=True):
        if its and (first := claimed.setdefault(its[0], path)) != path:
            raise InputError(
                f"In {table}, {quoted(cells[its[0]])} may be {quoted('/'.join(first))} or "
                f"{quoted('/'.join(path))}.",
                f"In {quoted(key)}, give each file's folder too.",
            )


def _lines(paths: Sequence[str], column: Sequence[str | None]) -> list[list[int]]:
    """For each path, the lines that end with it; or else those that share its longest end."""
    whole, ending = dict[str, list[int]](), dict[str, list[int]]()
    for at, cell in enumerate(column):
        ends = _ends((cell or "").strip().replace("\\", "/").casefold().removeprefix("./"))
        whole.setdefault(ends[0], []).append(at)
        for end in ends[1:]:
            ending.setdefault(end, []).append(at)

    def find(path: str) -> list[int]:
        bare = path.removesuffix(name_of(path)) + stem_of(path)
        able = [whole.get(path), whole.get(bare), ending.get(path), ending.get(bare)]
        ends = [end for pair in zip(_ends(path), _ends(bare), strict=True) for end in pair]
        able += [*map(whole.get, ends), *map(ending.get, ends)]
        return next(filter(None, able), [])

    return [*map(find, paths)]


def _ends(path: str) -> list[str]:
    steps = path.split("/")
    return ["/".join(steps[at:]) for at in range(len(steps))]


def _with(source: Source, columns: Columns) -> Source:
    table = source.files
    own = {PATH, DIGEST, COMPANIONS, ANNOTATIONS, DETAILS}
    own |= {LABEL, WIDTH, HEIGHT} if ANNOTATIONS in table.column_names else set()
    for name, cells in columns.items():
        same = [each for each in table.column_names if fold(each) == fold(name)]
        if fold(name) not in own:
            name = fold(name) if fold(name) in (LABEL, SPLIT) else name
            table = table.drop_columns(same).append_column(name, pa.array(cells, pa.string()))
        elif fold(name) not in (WIDTH, HEIGHT, PATH, DIGEST):
            raise InputError(
                f"The files of {source.name} have a column {quoted(name)} of their own.",
                "Give the other one another name.",
            )
    return replace(source, content=table)

"""Files that stand for ones which the ledger has: edited, or linked or copied elsewhere."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from freshsplit._batch.admitted import Admitted
from freshsplit._inputs.annotated.dataset import stem_of
from freshsplit._inputs.folders import sha256
from freshsplit._inputs.sources import Source
from freshsplit._keys.index import open_index
from freshsplit._model.settings import DIGEST, PATH
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, quoted
from freshsplit._placement.working_rows import WorkingRows
from freshsplit._sql import sql
from freshsplit._store.snapshot import Snapshot
from freshsplit._values import answers


def at_known_paths(sources: list[Source], snapshot: Snapshot) -> list[Source]:
    """A picture that is still where it was stays there, since an export's links do not last."""
    if not snapshot.head.settings.is_annotated or snapshot.head.has_companions:
        return sources
    with open_index(snapshot) as index:
        stored = answers.texts_of(index, [DIGEST, PATH])
    known, by_digest = {*stored[PATH]}, dict(zip(stored[DIGEST], stored[PATH], strict=True))

    def settled(source: Source) -> Source:
        if not source.has_files:
            return source
        table = source.files
        pairs = [*zip(table[PATH].to_pylist(), table[DIGEST].to_pylist(), strict=True)]
        others = (by_digest.get(digest) for path, digest in pairs if path not in known)
        there = [path for path in others if path and Path(path).is_file()]
        old = dict(zip(source.hints.memo.each(DIGEST, there, sha256), there, strict=True))
        paths = [path if path in known else old.get(digest, path) for path, digest in pairs]
        return replace(source, content=table.set_column(0, PATH, pa.array(paths)))

    return [*map(settled, sources)]


def hold_down_edited(batch: Admitted, rows: WorkingRows) -> None:
    """A new file with the path of a known one, or the name of one that leaves, takes its place."""
    query = batch.scan(lambda each: f"SELECT id, c{batch.layout.path} AS path FROM {each.named}")
    new = rows.db.execute(f"FROM {query} ANTI JOIN {rows.index.positions} USING (id)").fetchall()
    if not new:
        return
    stored = answers.texts_of(rows.index, [PATH])
    by_path = dict(zip(stored[PATH], stored["id"], strict=True))
    removed = {id for (id,) in rows.db.execute(f"SELECT id FROM {rows.removed}").fetchall()}
    leaving = [(stem_of(path), id) for path, id in by_path.items() if id in removed]
    times = Counter(stem for stem, _ in leaving)
    by_name = {stem: id for stem, id in leaving if times[stem] == 1}
    able = ((id, by_path.get(path) or by_name.get(stem_of(path)), path) for id, path in new)
    if found := [each for each in able if each[1]]:
        heirs, ids, paths = zip(*found, strict=True)
        rows.tombstones.pass_on(sql.view(rows.db, pa.table({"heir": heirs, "id": ids})))
        warn(
            f"{counted(len(found), 'file has', 'files have')} been edited, such as "
            f"{quoted(Path(min(paths)).name)}. Each is a new row, in the split of the old one."
        )

"""What an audit says of its search of a corpus, beside the findings."""

from collections.abc import Iterator

from freshsplit._inputs.corpus.parts import items_of
from freshsplit._inputs.sources import paths_of
from freshsplit._model import calls, extras
from freshsplit._model.findings import Corpus
from freshsplit._model.settings import PICTURE, TEXT
from freshsplit._model.words import counted, quoted_list
from freshsplit._operations.audit.against.held_out import HeldOut
from freshsplit._operations.audit.against.matchers import TextSearch
from freshsplit._operations.audit.against.request import CorpusRequest, Depth
from freshsplit._operations.audit.cures import vacant
from freshsplit._rules.copies.sought import SEED


def unchecked(held: HeldOut, depth: Depth) -> str:
    kinds = ["edits"] * (depth.duplicates == "exact" and bool(held.texts))
    if depth.duplicates != "semantic":
        kinds += ["rewordings"] * bool(held.texts)
        is_hashed = depth.duplicates == "near" and extras.has("pictures")
        changed = "cropped, mirrored or turned pictures" if is_hashed else "changed pictures"
        kinds += [changed] * bool(held.pictures)
    return " and ".join(kinds)


def compared(held: HeldOut, corpus: Corpus, texts: TextSearch | None) -> str:
    size = f"{counted(corpus.rows)} in {counted(corpus.files, 'file')}"
    text = f"Looked for {quoted_list(held.columns)} in {corpus.name}: {size}."
    if texts and texts.encoder:
        name = texts.encoder if isinstance(texts.encoder, str) else "your encoder"
        text += f" Rewordings were judged with {name}."
    return text


def notes(
    held: HeldOut, request: CorpusRequest, texts: TextSearch | None, met: set[str], left_out: int
) -> Iterator[str]:
    if request.depth.duplicates != "semantic" and not request.given.get("duplicates"):
        kinds = unchecked(held, request.depth)
        yield f'To look for {kinds} too, run: pip install "freshsplit[semantic]"'
    holders, sizes = [*held.texts.values()], texts.sizes if texts else ()
    worded = {each.row for its, size in zip(holders, sizes, strict=True) if size for each in its}
    long = {
        each.row for its, size in zip(holders, sizes, strict=True) if size >= SEED for each in its
    }
    if short := len(worded - long):
        yield f"Under {SEED} words long, so found only on a line of their own: {counted(short)}."
    filed = {each.row for its in held.pictures.values() for each in its}
    if empty := len(held.rows) - len(worded | filed | {*held.unread}):
        yield f"With nothing to look for: {counted(empty)}."
    for kind, own in ((TEXT, held.texts), (PICTURE, held.pictures)):
        if own and met and kind not in met:
            yield f"The corpus has no {kind}, so the held-out {kind}s were compared with nothing."
    if left_out:
        yield f"Passed over {counted(left_out, 'file')} of the corpus, as the test set or its hits."


def cures(held: HeldOut, request: CorpusRequest) -> tuple[str, str | None]:
    snapshot, paths = held.subject.snapshot, paths_of(items_of(request.corpus))
    given = {**request.given, "split_column": request.split_column}
    flags = {name: each for name, each in given.items() if each and not callable(each)}
    flags = {name: [*each] if isinstance(each, tuple) else each for name, each in flags.items()}
    if snapshot:
        flags |= {"ledger": str(snapshot.folder), "at": snapshot.version if snapshot.later else []}
        lowest = snapshot.head.settings.places[0]
        trained = f"let the rows fall to {lowest}, with `--repair`"
        trained += f"; those in {lowest} can only be removed" * (lowest in held.subject.names)
    else:
        trained = "leave the rows that `--hits` lists out of its score"
    clean = request.clean_out or "what `--clean-out` writes"
    cure = f"Train on {clean}. If a model has learnt from the corpus already, {trained}."
    if request.clean_out or not paths or "-" in paths or not (snapshot or held.paths):
        return cure, None
    flags = {"against": paths, "clean_out": str(vacant("clean")), **flags}
    return cure, calls.shell("audit", held.paths, flags)

"""Search a corpus for some held-out rows, and write what was asked for."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

from freshsplit._inputs.corpus.parts import find_parts, items_of
from freshsplit._inputs.sources import paths_of
from freshsplit._model import progress
from freshsplit._model.findings import LEAK, WARNING, Audit, Corpus
from freshsplit._model.reading import parse_reading
from freshsplit._model.words import listed, quoted_list
from freshsplit._operations.audit import hits
from freshsplit._operations.audit.against import cleaning, wording
from freshsplit._operations.audit.against.held_out import HeldOut
from freshsplit._operations.audit.against.matchers import PictureSearch, TextSearch
from freshsplit._operations.audit.against.request import CorpusRequest, Depth
from freshsplit._operations.audit.against.scan import Hit, Scan
from freshsplit._operations.audit.against.tally import CORPUS, Tally
from freshsplit._operations.ingest.near import WHERE_PATHS_START
from freshsplit.errors import InputError

_SMALL = 10**6
"""Bytes."""


def search(held: HeldOut, request: CorpusRequest) -> tuple[Audit, list[int]]:
    """Also returns the rows that were found."""
    subject, reading = held.subject, parse_reading({"encoding": request.given.get("encoding")})
    own = [*map(Path, held.paths), *filter(None, [request.listing, request.page])]
    parts, left_out = find_parts(request.corpus, own)
    if request.listing:
        hits.check_replaceable(request.listing)
    if request.clean_out:
        cleaning.check_vacant(request.clean_out, request.corpus, parts, own)

    is_small = all(part.is_lasting for part in parts) and sum(p.size for p in parts) <= _SMALL
    texts, pictures = _searches(held, request.depth, is_small)
    scan, tally = Scan(held, (texts, pictures), parts, reading), Tally(held)
    found = tally.watch(_grounded(scan, held))
    if request.listing:
        hits.write_lines(request.listing, hits.OF_A_CORPUS, (_line(held, hit) for hit in found))
    deque(found, maxlen=0)
    if request.clean_out:
        cleaning.write_clean(request.clean_out, parts, reading, scan.dropped)

    certain = sum(hit.likeness.is_certain for hit in tally.best.values())
    corpus = Corpus(
        listed(paths_of(items_of(request.corpus)) or ["the corpus"], most=3),
        scan.files,
        scan.rows,
        certain,
        len(tally.best) - certain,
        sum(len(set(rows)) for part in scan.dropped.values() for rows in part.values()),
        wording.unchecked(held, request.depth),
        str(request.clean_out) if request.clean_out else None,
    )
    findings = (*tally.findings(*wording.cures(held, request)), *tally.unread(scan))
    notes = (*subject.notes, *wording.notes(held, request, texts, scan.met, left_out))
    leaks, compared = (
        sum(each.severity == LEAK for each in findings),
        wording.compared(held, corpus, texts),
    )
    return Audit(subject.sizes, leaks, findings, notes, compared, corpus=corpus), [*tally.best]


def _searches(
    held: HeldOut, depth: Depth, is_small: bool
) -> tuple[TextSearch | None, PictureSearch | None]:
    progress.report("Reading the held-out rows", 0)
    texts = TextSearch([*held.texts], depth, is_small) if held.texts else None
    pictures = PictureSearch([*held.pictures], depth) if held.pictures else None
    holders = [*held.pictures.values()]
    unread = pictures.unread if pictures else []
    held.unread += (holder.row for at in unread for holder in holders[at])
    if not (texts and texts.sizes.any()) and len(unread) == len(holders):
        raise InputError(
            f"Nothing could be looked for: no held-out row has a text, or a picture that can be "
            f"read, in {quoted_list(held.columns)}.",
            f"Name the column with --content. {WHERE_PATHS_START}",
        )
    return texts, pictures


def _grounded(scan: Scan, held: HeldOut) -> Iterator[Hit]:
    yield from scan.hits()
    if not (scan.met or scan.dropped):
        unread = f" Of its files {scan.unread:,} cannot be read, such as {scan.first_unread}."
        raise InputError(
            f"Nothing could be compared: the corpus has no {'text' if held.texts else 'picture'}."
            + unread * bool(scan.unread),
            "Check --against. Token ids have to be decoded, and documents saved as text.",
        )


def _line(held: HeldOut, hit: Hit) -> list[object]:
    kind, is_certain, why, _ = hit.likeness
    own, its = hits.place(held.subject, held.files, hit.row), [CORPUS, hit.file, hit.line, None]
    sides = hit.column, hit.text, hit.its_column, hit.its_text
    return [kind, LEAK if is_certain else WARNING, *own, *its, why, *sides]

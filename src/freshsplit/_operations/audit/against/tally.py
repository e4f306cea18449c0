"""From the hits in a corpus to an audit's findings."""

from collections.abc import Iterable, Iterator

import numpy as np

from freshsplit._model.findings import LEAK, WARNING, Finding, Row
from freshsplit._model.words import counted
from freshsplit._operations.audit.against.held_out import HeldOut
from freshsplit._operations.audit.against.scan import Hit, Scan
from freshsplit._operations.audit.subject import EXAMPLES
from freshsplit._rules.copies.match import CONTAINED, REDRAWN, REWORDED

CORPUS, UNREAD = "corpus", "unread_files"
_LONGEST_TEXT = 400
_MESSAGES = {
    (CONTAINED, True): "In the corpus, word for word or lightly edited",
    (REDRAWN, True): "In the corpus, as they are or changed",
    (CONTAINED, False): "Likely in the corpus, though short, edited or in part",
    (REWORDED, False): "Likely in the corpus, in other words",
    (REDRAWN, False): "Likely in the corpus, or shot a moment apart",
}


class Tally:
    def __init__(self, held: HeldOut) -> None:
        self._held = held
        self.best: dict[int, Hit] = {}
        """By held-out row."""

    def watch(self, hits: Iterable[Hit]) -> Iterator[Hit]:
        for hit in hits:
            if hit.row not in self.best or hit.likeness.rank > self.best[hit.row].likeness.rank:
                self.best[hit.row] = hit
            yield hit

    def findings(self, cure: str, command: str | None) -> Iterator[Finding]:
        """Each row counts once, by its best hit."""
        subject, best = self._held.subject, [self.best[row] for row in sorted(self.best)]
        for (kind, is_certain), message in _MESSAGES.items():
            hits = [hit for hit in best if hit.likeness[:2] == (kind, is_certain)]
            if hits:
                which = np.isin(np.arange(len(subject.level)), [hit.row for hit in hits])
                yield Finding(
                    kind,
                    LEAK if is_certain else WARNING,
                    len(hits),
                    f"{message}: {subject.counted(which)}.",
                    tuple(dict.fromkeys(hit.column for hit in hits)),
                    tuple(map(self._example, hits[:EXAMPLES])),
                    cure,
                    command,
                )

    def unread(self, scan: Scan) -> Iterator[Finding]:
        subject, rows = self._held.subject, sorted(self._held.unread)
        if rows:
            which = np.isin(np.arange(len(subject.level)), rows)
            yield Finding(
                UNREAD,
                WARNING,
                len(rows),
                f"Not looked for, as their files cannot be read: {subject.counted(which)}.",
                tuple(self._held.columns),
                subject.show([(row,) for row in rows[:EXAMPLES]], self._held.columns),
                "Run the audit from where their paths start.",
                None,
            )
        if scan.unread:
            yield Finding(
                UNREAD,
                WARNING,
                scan.unread,
                f"{counted(scan.unread, 'file')} of the corpus cannot be read, such as "
                f"{scan.first_unread}. A copy among those would not show.",
                (),
                (),
                "If a model learns from them, convert them to text, a table or a picture.",
                None,
            )

    def _example(self, hit: Hit) -> tuple[Row, Row]:
        its, own = hit.its_text[:_LONGEST_TEXT], hit.text[:_LONGEST_TEXT]
        where = hit.file if hit.its_text == hit.file else f"{hit.file}:{hit.line}"
        return (
            Row(CORPUS, where, its, {hit.its_column or hit.column: its}, hit.likeness.why),
            self._held.subject.as_row(hit.row, {hit.column: own}),
        )

"""Say in plain words whether a version's scores can be relied on, and why."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from freshsplit._model.evidence import CAUTION, GRADES, SOUND, UNSOUND, Evidence, Reason, Report
from freshsplit._model.findings import LEAK, Audit
from freshsplit._model.scores import Freshness
from freshsplit._model.words import counted

_SENTENCE_END = re.compile(r"(?<=[a-z)]\.) (?=[A-Z][a-z]* )")
_VERDICTS = {
    SOUND: "Scores on version {} can be relied on.",
    CAUTION: "Scores on version {} can be used, with care.",
    UNSOUND: "Scores on version {} should not be relied on.",
}


def judge(evidence: Evidence, file: Path) -> Report:
    status = evidence.status
    found = [*_record(evidence), *_leaks(evidence), *_use(evidence)]
    reasons = tuple(sorted(found, key=lambda reason: -GRADES.index(reason.grade)))
    verdict = _VERDICTS[reasons[0].grade].format(status.version)
    return Report(status.version, status.digest, reasons[0].grade, verdict, reasons, str(file))


def grade_of(audit: Audit) -> str:
    return UNSOUND if audit.leaks else CAUTION if audit.findings else SOUND


def _record(evidence: Evidence) -> Iterator[Reason]:
    verification = evidence.verification
    if verification.ok:
        files = counted(verification.files, "file")
        yield Reason(
            SOUND, f"The record is whole: {files} match their digests, and no row moved up."
        )
    yield from (Reason(UNSOUND, problem.message) for problem in verification.problems)
    yield from (Reason(CAUTION, note) for note in verification.notes)


def _leaks(evidence: Evidence) -> Iterator[Reason]:
    if (audit := evidence.audit) is None:
        cause = "" if evidence.has_values else ", since this copy lacks their values"
        yield Reason(CAUTION, f"The rows were not audited for leaks{cause}.")
        return
    if not audit.leaks:
        yield Reason(SOUND, "The audit found no leak between the splits.")
    # Fewer leaked rows could not lift an accuracy on the highest split by a standard error.
    telling = math.sqrt([*audit.splits.values()][-1]) / 2
    is_telling = sum(each.count for each in audit.findings if each.severity == LEAK) >= telling
    for each in audit.findings:
        grade = UNSOUND if is_telling and each.severity == LEAK else CAUTION
        yield Reason(grade, _SENTENCE_END.split(each.message)[0])


def _use(evidence: Evidence) -> Iterator[Reason]:
    if not evidence.status.settings["label"]:
        yield Reason(CAUTION, "The ledger has no label, so it cannot count the looks at a split.")
        return
    held_out = [split.freshness for split in evidence.status.splits.values() if split.freshness]
    for found in reversed(held_out):
        if found.sealed or found is held_out[-1]:
            yield _wear(found)
    sealed = {found.split for found in held_out if found.sealed}
    entries = [each for board in evidence.boards if board.split in sealed for each in board.entries]
    if doubtful := sum(each.stale or bool(each.untracked) for each in entries):
        yield Reason(
            CAUTION,
            f"Of {counted(len(entries), 'score')} on sealed splits, {doubtful:,} may flatter: "
            "the rows were stale, or their labels had been handed out.",
        )


def _wear(found: Freshness) -> Reason:
    split, looks = found.split.capitalize(), counted(found.looks, "look")
    if found.stale:
        return Reason(UNSOUND, f"{split} is stale after {looks}: a new score on it may flatter.")
    if not found.sealed:
        return Reason(CAUTION, f"{split} is not sealed, so the use of its labels is not tracked.")
    if found.untracked:
        rows = f"{counted(found.untracked)} of {found.split}"
        return Reason(CAUTION, f"The labels of {rows} were handed out, so their use is untracked.")
    return Reason(
        SOUND, f"{split} is sealed. It has had {looks}, with {found.looks_left:,} left until stale."
    )

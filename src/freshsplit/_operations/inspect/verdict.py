"""Say in plain words whether a version's scores can be relied on, and why."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from freshsplit._model.evidence import CAUTION, GRADES, SOUND, UNSOUND, Evidence, Reason, Report
from freshsplit._model.findings import LEAK, Audit
from freshsplit._model.results import Verification
from freshsplit._model.scores import Entry, Freshness
from freshsplit._model.words import counted, listed, quoted_list

_SENTENCE_END = re.compile(r"(?<=[a-z)]\.) (?=[A-Z][a-z]* )")
_VERDICTS = {
    SOUND: "{} can be relied on.",
    CAUTION: "{} can be used, with care.",
    UNSOUND: "{} should not be relied on.",
}


def judge(evidence: Evidence, file: Path) -> Report:
    """The verdict is on the scores of the highest split that has any; or else on one taken now."""
    status, boards = evidence.status, evidence.boards
    split = boards[0].split if boards else [*status.splits][-1]
    entries = [each for board in boards if board.split == split for each in board.entries]
    found = [*_record(evidence), *_leaks(evidence), *_use(evidence, split, entries)]
    found += _labels(evidence, has_scores=bool(entries))
    reasons = tuple(sorted(found, key=lambda reason: -GRADES.index(reason.grade)))
    subject = f"Scores on version {status.version}"
    if entries:
        subject = f"The score{'s' * (len(entries) > 1)} of {_names(entries)} on {split}"
    verdict = _VERDICTS[reasons[0].grade].format(subject)
    return Report(status.version, status.digest, reasons[0].grade, verdict, reasons, str(file))


def judge_damaged(verification: Verification, file: Path) -> Report:
    reasons = tuple(Reason(UNSOUND, problem.message) for problem in verification.problems)
    verdict = "The ledger is damaged. " + _VERDICTS[UNSOUND].format(
        "Until it is mended, its scores"
    )
    return Report(verification.version or 0, "", UNSOUND, verdict, reasons, str(file))


def grade_of(audit: Audit) -> str:
    is_open = audit.findings or (audit.corpus and audit.corpus.unchecked)
    return UNSOUND if audit.leaks else CAUTION if is_open else SOUND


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
        if evidence.lacks_columns:
            cause = ", since the ledger keeps only keys, and no --source was given"
        yield Reason(CAUTION, f"The rows were not audited for leaks{cause}.")
        return
    if not audit.leaks:
        yield Reason(SOUND, f"The audit found no leak between the splits. {audit.compared}")
    # Fewer leaked rows could not lift an accuracy on the highest split by a standard error.
    telling = math.sqrt([*audit.splits.values()][-1]) / 2
    is_telling = sum(each.count for each in audit.findings if each.severity == LEAK) >= telling
    for each in audit.findings:
        grade = UNSOUND if is_telling and each.severity == LEAK else CAUTION
        yield Reason(grade, _SENTENCE_END.split(each.message)[0])


def _labels(evidence: Evidence, has_scores: bool) -> Iterator[Reason]:
    """Recorded scores passed the check when they were taken."""
    if found := evidence.late_labels:
        yield replace(found, grade=CAUTION) if has_scores else found
    elif waiting := evidence.status.waiting:
        rows = counted(waiting.rows, "row waits", "rows wait")
        yield Reason(
            SOUND, f"{rows} for a label, in no split. No size, look or score counts those."
        )


def _use(evidence: Evidence, split: str, entries: Sequence[Entry]) -> Iterator[Reason]:
    splits = evidence.status.splits
    if empty := [name for name, each in splits.items() if not each.rows]:
        yield Reason(UNSOUND, f"No row is in {listed(empty)}.")
    elif splits[split].rows == splits[split].unlabelled and not entries:
        yield Reason(UNSOUND, f"No row of {split} has a label.")
    if not (evidence.status.settings["label"] or entries):
        yield Reason(CAUTION, "The ledger has no label, so it sees only the looks that it is told.")
        return
    if not entries:
        yield Reason(SOUND, f"No model has been scored, so this is of a first score on {split}.")
        for found in filter(None, (each.freshness for each in reversed(splits.values()))):
            if found.sealed or found.split == split:
                yield _wear(found)
        return
    if split != (highest := [*splits][-1]):
        yield Reason(CAUTION, f"No model has been scored on {highest}.")
    yield from _scores(evidence, split, entries)
    if (now := splits[split].freshness) and now.sealed and now.stale:
        yield Reason(SOUND, f"{split.capitalize()} is stale now, so a further score may flatter.")
    elif now and not now.sealed:
        yield _wear(replace(now, stale=False))
    elif now:
        yield _wear(replace(now, untracked=0))


def _scores(evidence: Evidence, split: str, entries: Sequence[Entry]) -> Iterator[Reason]:
    """Each is judged by how its split stood when it was taken."""
    repaired = max((each.version for each in evidence.log if each.operation == "repair"), default=0)
    for grade, doubtful, when in (
        (UNSOUND, [each for each in entries if each.stale], f"when {split} was stale"),
        (UNSOUND, [each for each in entries if each.version < repaired], "before a repair"),
        (
            CAUTION,
            [each for each in entries if each.untracked],
            "after labels were handed out, or results by row",
        ),
    ):
        if doubtful:
            yield Reason(
                grade if len(doubtful) == len(entries) else CAUTION,
                f"Of {counted(len(entries), 'score')} on {split}, {len(doubtful):,} may flatter, "
                f"being taken {when}: {_names(doubtful)}.",
            )


def _names(entries: Sequence[Entry]) -> str:
    return quoted_list(sorted({each.name for each in entries}), most=3)


def _wear(found: Freshness) -> Reason:
    split, looks = found.split.capitalize(), counted(found.looks, "look")
    if found.stale:
        return Reason(UNSOUND, f"{split} is stale after {looks}: a new score on it may flatter.")
    if not found.sealed:
        return Reason(CAUTION, f"{split} is not sealed, so the use of its labels is not tracked.")
    if found.untracked:
        rows = f"{counted(found.untracked)} of {found.split}"
        return Reason(
            CAUTION, f"The labels or results of {rows} are out, so their use is untracked."
        )
    return Reason(
        SOUND, f"{split} is sealed. It has had {looks}, with {found.looks_left:,} left until stale."
    )

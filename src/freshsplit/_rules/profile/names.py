"""What a column's name suggests."""

import re
from collections.abc import Collection

ID = {"id", "key", "uuid", "guid", "idx", "index", "no", "nr", "number", "unnamed", "#"}
LABEL = (
    *("label", "labels", "target", "class", "y", "outcome", "diagnosis"),
    *("answer", "answers", "category", "intent"),
)
ENTITY = {
    *("subject", "patient", "participant", "person", "user", "customer", "client", "student"),
    *("author", "speaker", "writer", "account", "household", "family", "session", "device"),
    *("site", "hospital", "clinic", "institution", "school", "company", "store", "group"),
    *("source", "dataset", "centre", "center", "lab", "cohort"),
    *("video", "clip", "recording", "scene", "document", "thread", "topic", "username"),
}
TIME = {"time", "timestamp", "datetime", "date", "ts", "t", "created", "day", "year", "period"}
STAMP = TIME | {"at", "utc", "epoch", "updated", "modified"}
BIRTH = {"birth", "born", "dob", "birthday", "birthdate"}
ANNOTATION = {
    *("label", "labels", "annotation", "annotations", "ann", "anns", "annot", "gt", "truth"),
    *("mask", "masks", "seg", "segmentation", "segmentations", "trimaps", "target", "targets"),
    *("caption", "captions", "transcript", "transcripts", "boxes", "depth", "manual"),
}
INDEX = {
    *("index", "idx", "level", "row", "rownum", "rowid", "line", "counter", "serial", "sno"),
    *("n", "i", "no", "nr", "num", "number", "#", "x", "c"),
}
SPLIT = {"split", "fold", "kfold", "set", "subset", "partition", "part", "usage", "train", "test"}
ORIGIN = {"source", "origin", "file", "filename", "batch", "author", "annotator", "url", "link"}
TEXT = {
    *("text", "content", "comment", "review", "body", "message", "sentence", "question", "query"),
    *("prompt", "instruction", "utterance", "tweet", "post", "title", "headline"),
}
REMARK = {"remark", "remarks", "note", "notes", "comment", "comments"}
WORKING = {"solution", "rationale", "explanation", "reasoning", "cot"}
ANSWER = WORKING | {
    *("answer", "answers", "response", "completion", "output", "summary", "truth"),
    *("translation", "target", "reference", "chosen", "rejected"),
}
_SIDES = {
    *("a", "b", "first", "second", "left", "right", "home", "away", "from", "to", "src", "dst"),
    *("source", "target", "sender", "receiver", "recipient", "winner", "loser", "white", "black"),
}
_SAVED_INDEX = re.compile(r"unnamed: ?\d+(\.\d+)*|__index_level_\d+__|\.\.\.1|row_nr")
STEP = {"frame", "step", "tick", "instant"}


def words(name: str) -> set[str]:
    """
    >>> sorted(words("patientID")), sorted(words("subject#")), sorted(words("Unnamed: 0"))
    (['id', 'patient'], ['#', 'subject'], ['unnamed'])
    """
    return set(re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def is_just(name: str, hints: set[str]) -> bool:
    """Whether it names one of these, and not some trait of it.

    >>> is_just("user_id", ENTITY), is_just("user_age", ENTITY)
    (True, False)
    """
    return bool(words(name) & hints) and words(name) <= hints | ID | {"name", "code", "at"}


def is_saved_index(name: str, header: Collection[str]) -> bool:
    """As pandas, Polars or R name it, or as a gap in a header is named here."""
    is_gap = name == "column1" and "column2" not in header
    return is_gap or bool(_SAVED_INDEX.fullmatch(name.strip().lower()))


def are_sides(one: str, other: str) -> bool:
    """Whether two names are those of the two sides of a pair.

    >>> are_sides("q1", "q2"), are_sides("home_team", "away_team"), are_sides("user", "item")
    (True, True, False)
    """
    return words(one) - _SIDES == words(other) - _SIDES


def is_clock(name: str) -> bool:
    """Whether numbers under this name count time. A capital T is more often a temperature.

    >>> [is_clock(name) for name in ("t", "frame_no", "T", "time_spent")]
    [True, True, False, False]
    """
    return name.strip() != "T" and is_just(name, TIME | STEP)

"""What a column's name suggests."""

import re

ID = {"id", "key", "uuid", "guid", "idx", "index", "no", "nr", "number", "unnamed", "#"}
LABEL = ("label", "labels", "target", "class", "y", "outcome", "diagnosis", "category", "intent")
ENTITY = {
    *("subject", "patient", "participant", "person", "user", "customer", "client", "student"),
    *("author", "speaker", "writer", "account", "household", "family", "session", "device"),
    *("site", "hospital", "clinic", "institution", "school", "company", "store", "group"),
    *("source", "dataset", "centre", "center", "lab", "cohort"),
    *("video", "clip", "recording", "scene", "document", "thread", "topic", "username"),
}
TIME = {"time", "timestamp", "datetime", "date", "ts", "t", "created", "day", "year", "period"}
BIRTH = {"birth", "born", "dob", "birthday", "birthdate"}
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


def is_clock(name: str) -> bool:
    """Whether numbers under this name count time. A capital T is more often a temperature.

    >>> [is_clock(name) for name in ("t", "frame_no", "T", "time_spent")]
    [True, True, False, False]
    """
    return name.strip() != "T" and is_just(name, TIME | STEP)

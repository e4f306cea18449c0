"""A ledger's settings, stored with every default resolved."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from typing import Any, Literal

from freshsplit._model.amounts import Amount, show_amount
from freshsplit._model.scoring import EXACT, MISTAKES, SCORE, PassMark, grades_answers
from freshsplit._model.splits import ASIDE, RESERVE, Splits, parse_splits, usual_level
from freshsplit._model.times import Duration

CLASSIFICATION, REGRESSION, MULTILABEL = "classification", "regression", "multilabel"
OPEN_ENDED, DETECTION, SEGMENTATION = "open-ended", "detection", "segmentation"
TEXT, PICTURE, EMBEDDING = "text", "picture", "embedding"
PATH, DIGEST, COMPANIONS = "path", "digest", "companions"
"""The columns that a folder of files has."""
WIDTH, HEIGHT, ANNOTATIONS, DETAILS = "width", "height", "annotations", "details"
"""Those that annotated pictures have too. Their label lists the class of each object."""
ANNOTATING = (ANNOTATIONS, DETAILS, COMPANIONS)
"""Those that tell what a picture shows."""
NEAR = ("near", "semantic")
USUAL_SHARE = Decimal("0.5")
PIXELS, BYTES = "pixels", "bytes"
_OF_FORMAT_2 = (
    *("label_columns", "label_width", "no_label", "served"),
    *("counters", "pooled", "placeholders", "by_file", "beside", "chats", "tagged", "encoder"),
    *("path_pattern", "awaits_labels", "keep"),
)
"""Stored only where they are set, so that other ledgers stay open to earlier releases."""


@dataclass(frozen=True)
class Settings:
    """None is "not set", or, until the first batch settles it, "to be inferred"."""

    id: tuple[str, ...] = ()
    """Empty where ids are generated."""
    label: str | None = None
    """The first, where there are `label_columns`."""
    task: str | None = None
    label_separator: str | None = None
    files: bool = False
    """Whether the rows are the files of folders."""
    split_column: str | None = None
    no_stratify: bool = False
    stratify: tuple[str, ...] = ()
    bins: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """For each balanced column of quantities, where its second and further bins begin."""
    group: tuple[str, ...] = ()
    missing_group: str = "refuse"
    time: str | None = None
    time_format: str | None = None
    missing_time: str = "refuse"
    gap: Duration | Decimal | None = None
    cycle: str | None = None
    cuts: tuple[int, ...] = ()
    content: tuple[str, ...] = ()
    """Empty for the first batch's columns without the id, label, group and time."""
    duplicates: str | None = None
    similarity: Decimal | None = None
    """None for the usual one of each kind."""
    encoder: str | None = None
    """The language model that tells rewordings."""
    near: Mapping[str, str] = field(default_factory=dict)
    """The columns in which near duplicates are looked for, and the kind of each."""
    splits: Splits = parse_splits("auto")  # noqa: RUF009 (frozen)
    workflow: str = "hybrid"
    dump_share: Decimal | Literal["auto"] = USUAL_SHARE
    trickle: str | tuple[Decimal, ...] = "settle"
    """`settle`, `rule`, or the fraction that leaves each place above the lowest, low to high."""
    retire: str = "evenly"
    reserve: Amount | Literal["auto"] = 0
    tolerance: Decimal = Decimal(1)
    sealed: tuple[str, ...] | None = None
    feedback: str = EXACT
    metric: str | None = None
    positive: str | None = None
    pass_mark: PassMark | None = None
    strict: bool = True
    refresh_on_look: bool = False
    seed: int = 0
    label_columns: tuple[str, ...] = ()
    """Where each of several labels has a column of 0 and 1."""
    label_width: int = 0
    """Where the label is a vector of 0 and 1, its length."""
    no_label: str | None = None
    """What stands for a missing label, as -1 does in a Hugging Face `ClassLabel`."""
    served: bool = False
    """Whether rows move without regard to their class, since modellers see them move."""
    counters: tuple[str, ...] = ()
    """Columns that only number the rows, and tell nothing of which row is which."""
    pooled: tuple[tuple[str, ...], ...] = ()
    """Sets of group columns, or of content columns, that hold the same kind of thing."""
    placeholders: tuple[str, ...] = ()
    """The digests of contents that unrelated rows share."""
    by_file: Mapping[str, str] = field(default_factory=dict)
    """The columns that hold or name files, and whether their pixels or bytes are compared."""
    beside: tuple[str, ...] = ()
    """Columns that describe a row without being its content. They can drift too."""
    chats: tuple[str, ...] = ()
    """Columns of conversations, which are compared by their user turns."""
    tagged: tuple[str, ...] = ()
    """The `stratify` columns that hold lists, of which each tag is balanced."""
    path_pattern: str | None = None
    awaits_labels: bool = False
    """Whether no row has had a label yet, so that the task and the bins are still open."""
    keep: tuple[str, ...] | None = None
    """In a ledger of keys, the columns that are stored beside those that the rules need."""

    def stores(self, column: str) -> bool:
        needed = (*self.id, *self.labels, *self.group, *self.stratify, self.time)
        return self.keep is None or column in self.keep or column in needed

    @property
    def labels(self) -> tuple[str, ...]:
        """The columns that hold the label."""
        return self.label_columns or (() if self.label is None else (self.label,))

    @property
    def needs_labels(self) -> bool:
        """Whether a row has to wait for its label before it can be placed."""
        return self.label is not None and self.metric != SCORE

    @property
    def vector(self) -> tuple[str, ...]:
        """The names of the labels, where each has a column or a position."""
        return self.label_columns or tuple(map(str, range(self.label_width)))

    @property
    def has_classes(self) -> bool:
        return self.task == CLASSIFICATION or self.has_several_labels

    @property
    def has_several_labels(self) -> bool:
        return self.task == MULTILABEL or self.is_annotated

    @property
    def is_annotated(self) -> bool:
        """Whether a row is a picture with boxes or masks."""
        return self.task in (DETECTION, SEGMENTATION)

    @property
    def moves_tell_labels(self) -> bool:
        return self.label in self.balanced and not self.served

    @property
    def format(self) -> int:
        """That of a version with these settings."""
        is_new = self.splits.has_starts or any(getattr(self, name) for name in _OF_FORMAT_2)
        is_new |= self.task == OPEN_ENDED or self.metric == SCORE or grades_answers(self.metric)
        is_new |= self.duplicates == "semantic" or self.is_annotated or self.keep is not None
        if self.pass_mark is not None:
            marks = dict(self.pass_mark) if isinstance(self.pass_mark, tuple) else {}
            is_new |= not self.label or self.places[0] in marks
        return 2 if is_new else 1

    @property
    def balanced(self) -> tuple[str, ...]:
        """The columns whose values every split should share alike, the label first."""
        is_free = self.no_stratify or self.task == OPEN_ENDED
        label = () if self.label is None or is_free else (self.label,)
        return () if self.time else (*label, *self.stratify)

    @property
    def balances_labels(self) -> bool:
        """Whether a row can have several values in a balanced column."""
        return any(map(self.is_multilabel, self.balanced))

    @property
    def ties(self) -> int:
        """How many keys tie a row to others: one for each group column, and its content."""
        return len(self.group) + self.ties_duplicates

    @property
    def pools_groups(self) -> bool:
        return any(pool[0] in self.group for pool in self.pooled)

    @property
    def ties_duplicates(self) -> bool:
        return self.duplicates == "exact" or self.ties_near

    @property
    def ties_near(self) -> bool:
        return self.duplicates in NEAR

    @property
    def least_dumped(self) -> Decimal:
        """The dump share, which under `auto` a batch's drift may raise."""
        return USUAL_SHARE if self.dump_share == "auto" else self.dump_share

    @property
    def places(self) -> tuple[str, ...]:
        """The splits and then the reserve, low to high."""
        return (*self.splits.names, RESERVE)

    @property
    def held_out(self) -> tuple[str, ...]:
        """Those that can be scored. So can the lowest, if it is named like `dev` or `test`."""
        return self.splits.names[0 if usual_level(self.places[0]) else 1 :]

    @property
    def hidden(self) -> tuple[str, ...]:
        """The places whose labels are kept back: the sealed splits, and any that may feed them."""
        return (*self.sealed, RESERVE, ASIDE) if self.sealed else ()

    def near_columns(self, kind: str) -> list[str]:
        return [name for name in self.near if self.near[name] == kind]

    def feedback_of(self, split: str) -> str:
        """An open split's labels are there to read, so nothing about it is withheld."""
        return self.feedback if split in self.hidden else EXACT

    def pays_at_once(self, split: str) -> bool:
        is_asked = self.refresh_on_look or self.feedback_of(split) == MISTAKES
        return is_asked and split != self.places[0]

    def mark_of(self, split: str) -> float | None:
        marks = self.pass_mark
        return dict(marks).get(split) if isinstance(marks, tuple) else marks

    def is_multilabel(self, column: str) -> bool:
        return column in self.tagged or (column == self.label and self.has_several_labels)

    def plain(self) -> dict[str, Any]:
        """The settings as JSON values, in the forms that their flags take."""
        plain = {each.name: _plain(getattr(self, each.name)) for each in fields(self)}
        plain = {name: each for name, each in plain.items() if each or name not in _OF_FORMAT_2}
        if self.keep == ():
            plain["keep"] = "none"
        if not isinstance(self.trickle, str):
            pairs = reversed(list(zip(self.places[1:], self.trickle, strict=True)))
            plain["trickle"] = ",".join(f"{place}={part.normalize():f}" for place, part in pairs)
        if isinstance(self.reserve, Decimal):
            plain["reserve"] = show_amount(self.reserve)
        if isinstance(self.pass_mark, tuple):
            plain["pass_mark"] = ",".join(f"{split}={mark}" for split, mark in self.pass_mark)
        return plain

    def changes_from(self, before: "Settings") -> dict[str, tuple[Any, Any]]:
        old, new = before.plain(), self.plain()
        return {name: (old.get(name), new[name]) for name in new if old.get(name) != new[name]}


def flag(setting: str) -> str:
    return f"--{setting.replace('_', '-')}"


def _plain(value: object) -> Any:
    match value:
        case Splits() | Duration():
            return str(value)
        case Decimal():
            return float(value)
        case tuple():
            return list(map(_plain, value))
        case Mapping():
            return {key: _plain(inner) for key, inner in value.items()}
    return value

"""How a ledger's labels are to be read for a score."""

from dataclasses import replace

from freshsplit._inputs import hugging_face
from freshsplit._keys.index import Index, open_index
from freshsplit._model.settings import MULTILABEL
from freshsplit._scoring.classes import Classes
from freshsplit._scoring.tasks import task_named
from freshsplit._store.snapshot import Snapshot
from freshsplit._values import answers


def with_label_forms(snapshot: Snapshot) -> Snapshot:
    """A version of format 1 does not say that its labels are vectors, or that -1 is none."""
    settings = snapshot.head.settings
    if hugging_face.is_coded(settings.label, hugging_face.merged(snapshot.features)):
        settings = replace(settings, no_label=hugging_face.NO_LABEL)
    if settings.task == MULTILABEL and not settings.vector:
        with open_index(snapshot) as index:
            settings = replace(settings, label_width=answers.label_width(index))
    if settings == snapshot.head.settings:
        return snapshot
    commits = (*snapshot.commits[:-1], replace(snapshot.head, settings=settings))
    return replace(snapshot, commits=commits)


def classes_of(index: Index, only_open: bool) -> Classes:
    settings = index.settings
    found = answers.classes(index) if task_named(settings.task).HAS_CLASSES else {}
    return Classes(found, settings.task == MULTILABEL, only_open, settings.vector)

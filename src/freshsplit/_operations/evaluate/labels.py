"""How a ledger's labels are to be read for a score."""

from dataclasses import replace

from freshsplit._engines import open_engine
from freshsplit._engines.protocol import Engine
from freshsplit._inputs import hugging_face
from freshsplit._model.commit import History
from freshsplit._model.settings import MULTILABEL, Settings
from freshsplit._scoring.classes import Classes
from freshsplit._scoring.tasks import task_named


def with_label_forms(history: History) -> History:
    """A version of format 1 does not say that its labels are vectors, or that -1 is none."""
    settings = history.head.settings
    if hugging_face.is_coded(settings.label, hugging_face.merged(history.features)):
        settings = replace(settings, no_label=hugging_face.NO_LABEL)
    if settings.task == MULTILABEL and not settings.vector:
        with open_engine(history) as engine:
            settings = replace(settings, label_width=engine.label_width())
    if settings == history.head.settings:
        return history
    commits = (*history.commits[:-1], replace(history.head, settings=settings))
    return replace(history, commits=commits)


def classes_of(engine: Engine, settings: Settings, only_open: bool) -> Classes:
    found = engine.classes() if task_named(settings.task).HAS_CLASSES else {}
    return Classes(found, settings.task == MULTILABEL, only_open, settings.vector)

"""Whether a batch has labels, what stands for none, and whether they can settle the task."""

import re
from dataclasses import replace

from freshsplit._batch.admitted import Admitted
from freshsplit._inputs import hugging_face
from freshsplit._model.commit import DatasetFeatures
from freshsplit._model.settings import CLASSIFICATION, REGRESSION, Settings
from freshsplit._model.words import counted
from freshsplit._rules.strata import doubted_task
from freshsplit._sql import sql
from freshsplit.errors import InputError

_BLANKS = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "\\N")
"""What R, spreadsheets, pandas and databases write for an empty cell."""


def with_no_label(batch: Admitted, settings: Settings, features: DatasetFeatures) -> Settings:
    """From the first batch that has the number of a `ClassLabel` for none, or a word for it."""
    if settings.no_label or len(settings.labels) != 1 or settings.files:
        return settings
    tally = batch.tally(*batch.layout.labels)
    if hugging_face.is_coded(settings.label, features):
        if tally.survey().least != float(hugging_face.NO_LABEL):
            return settings
        return replace(
            settings, no_label=hugging_face.NO_LABEL, task=settings.task or CLASSIFICATION
        )
    query = f"""
        SELECT text FROM {tally.table} WHERE {sql.is_among("text", _BLANKS)}
        ORDER BY rows DESC, text"""
    if settings.task == REGRESSION or not (found := tally.db.execute(query).fetchall()):
        return settings
    (blank,), classes = found[0], dict(batch.spellings(settings))
    are_codes = len(classes) > 1 and all(re.fullmatch("[A-Z]{2,5}", name) for name in classes)
    is_class = classes.get(blank) and not settings.awaits_labels
    return (
        settings if is_class or (blank == "NA" and are_codes) else replace(settings, no_label=blank)
    )


def are_there(batch: Admitted, settings: Settings) -> bool:
    """The first labels settle the task for good, so a few late ones must leave no doubt."""
    tally = batch.tally(*batch.layout.labels)
    survey = tally.survey()
    if settings.no_label == hugging_face.NO_LABEL and survey.most == survey.least == -1:
        return False
    is_open = settings.awaits_labels and not (settings.task or settings.metric)
    if is_open and (other := doubted_task(survey, tally.wording(survey))):
        raise InputError(
            f"The first labels settle the task, and the {counted(survey.rows, 'label')} of "
            f"{batch.loaded.name} leave it in doubt. Nothing was changed.",
            f"Run `freshsplit set --task {CLASSIFICATION}`, or `--task {other}`, and add again.",
        )
    return bool(survey.words or survey.numbers)

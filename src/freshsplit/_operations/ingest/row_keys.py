"""Read the labels, groups, times and content of new rows. The first settle the defaults."""

from dataclasses import replace

from freshsplit._batch.admitted import Admitted
from freshsplit._batch.keyed import Keyed
from freshsplit._batch.row_keys import with_keys
from freshsplit._model import chats
from freshsplit._model.conflicts import refuse_conflicts
from freshsplit._model.limits import MOST_CLASSES
from freshsplit._model.scoring import METRICS
from freshsplit._model.settings import CLASSIFICATION, MULTILABEL, OPEN_ENDED, REGRESSION, Settings
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, quoted
from freshsplit._operations.ingest import first_labels
from freshsplit._operations.ingest.content import Choice, settle_duplicates
from freshsplit._operations.ingest.timing import find_parser
from freshsplit._rules.strata import (
    Survey,
    bin_ranks,
    edge_between,
    infer_task,
    label_task,
    usual_metric,
)
from freshsplit._values.tally import Tally
from freshsplit.errors import InputError


def read_keys(
    batch: Admitted, settings: Settings, salt: str | None, choice: Choice | None = None
) -> tuple[Keyed, Settings]:
    """Also returns the settings, with what was left to the data. Only init has a choice."""
    layout, source = batch.layout, batch.loaded.name
    given = settings = layout.spelled(settings)
    is_first = choice is not None
    for name in settings.label_columns:
        _refuse_all_but_flags(batch.tally(layout.index(name)).survey(), name, source)
    settles = False
    if settings.label and not settings.is_annotated and (is_first or settings.awaits_labels):
        settles = first_labels.are_there(batch, settings)
        settings = replace(settings, awaits_labels=not settles)
    for name in dict.fromkeys(filter(None, (settings.label, *settings.balanced))):
        is_open = settles if name == settings.label else is_first
        if name == settings.label and settings.is_annotated:
            settings = replace(settings, metric=settings.metric or METRICS[str(settings.task)][0])
        elif is_open or name in settings.bins or settings.is_multilabel(name):
            settings = _read_column(
                batch.tally(layout.index(name)), name, settings, source, is_open
            )
    if (
        is_first
        and settles
        and settings.task == OPEN_ENDED
        and len(layout.names) == len(layout.id) + 1
    ):
        _refuse_whole_chats(batch.tally(*layout.labels).survey(), str(settings.label))
    parser = None
    if settings.time:
        where = f"column {quoted(settings.time)} of {source}"
        parser = find_parser(batch.tally(layout.index(settings.time)), settings.time_format, where)
        settings = replace(settings, time_format=parser.format)
        refuse_conflicts(settings, given)
        if settings.duplicates is None and not settings.content:
            settings = replace(settings, duplicates="ignore")
    settings = choice.applied(settings) if choice else settings
    keyed = with_keys(batch, settings, parser, salt)
    _refuse_faults(keyed, settings, source)
    if settings.by_file and not settings.files and (unread := keyed.unread()).rows:
        warn(
            f"{source} names {counted(unread.rows, 'file')} that cannot be found, such as "
            f"{quoted(unread.example)}. Those are compared by their paths, so a copy under "
            "another name would not show."
        )
    return keyed, settle_duplicates(keyed, choice, bool(given.content)) if choice else settings


def _read_column(
    tally: Tally, name: str, settings: Settings, source: str, is_first: bool
) -> Settings:
    survey = tally.survey()
    task = infer_task(survey) if is_first else REGRESSION
    if name == settings.label:
        settings = _with_task(tally, survey, settings) if is_first else settings
        task = str(settings.task)
        if is_first and task == MULTILABEL:
            settings = replace(settings, label_width=survey.width)
        elif settings.label_width and survey.rows and survey.width != settings.label_width:
            raise InputError(
                f"Each label is a vector of {settings.label_width} numbers, 0 or 1, but not all of "
                f"those in {source} are.",
                f"Write {quoted(name)} as the first batch did.",
            )
    elif is_first and task == MULTILABEL:
        settings = replace(settings, tagged=(*settings.tagged, name))
    elif name in settings.tagged:  # a lone tag needs no brackets
        return settings
    if name in settings.balanced and not (name == settings.label and settings.label_columns):
        _refuse_misfits(survey, task, name, settings, source)
        if is_first and task == REGRESSION:
            gaps = tally.gaps_at(bin_ranks(survey.numbers))
            edges = tuple(edge_between(*gap) for gap in gaps)
            settings = replace(settings, bins={**settings.bins, name: edges})
    return settings


def _with_task(tally: Tally, survey: Survey, settings: Settings) -> Settings:
    wording = tally.wording(survey)
    task = label_task(survey, wording, settings)
    if not settings.task and task == CLASSIFICATION and survey.combined:
        warn(
            f"The label has values such as {quoted(survey.combined)}, and each is taken as one "
            "class. If they are several labels, give what parts them to --label-separator."
        )
    settings = replace(
        settings, task=task, metric=settings.metric or usual_metric(task, survey, wording)
    )
    refuse_conflicts(settings, settings)
    return settings


def _refuse_whole_chats(survey: Survey, label: str) -> None:
    if chats.said_by_user(survey.a_word or ""):
        raise InputError(
            f"{quoted(label)} holds whole conversations, so sealing it would leave nothing to ask.",
            f"Name the last reply, as in --label '{label}[-1].content', or leave out --label.",
        )


def _refuse_all_but_flags(survey: Survey, name: str, source: str) -> None:
    if survey.no_flag is not None:
        raise InputError(
            f"With several --label columns each holds 0 or 1, but in {source}, {quoted(name)} has "
            f"{quoted(survey.no_flag)}.",
            "Write 0 and 1, false and true, or no and yes. For a label of classes or quantities, "
            "name one column; --stratify balances others.",
        )


def _refuse_misfits(survey: Survey, task: str, name: str, settings: Settings, source: str) -> None:
    if task == REGRESSION and survey.words:
        raise InputError(
            f"Column {quoted(name)} is a quantity, but {source} has no number in "
            f"{counted(survey.words)} of it, such as {quoted(survey.a_word)}.",
            "Write plain numbers, with a decimal point, or leave the cells empty. "
            "For a label of classes, start the ledger with --task classification.",
        )
    if settings.is_multilabel(name) and not settings.label_separator and survey.lists < survey.rows:
        raise InputError(
            f"The task is multilabel, but in {counted(survey.rows - survey.lists)} of {source}, "
            f"{quoted(name)} is not a list.",
            'Write lists, such as ["a", "b"], or start the ledger with --label-separator ",".',
        )


def _refuse_faults(keyed: Keyed, settings: Settings, source: str) -> None:
    for at, name in enumerate(settings.group):
        if settings.missing_group == "refuse" and (found := keyed.lacking(f"g{at}")).rows:
            raise InputError(
                f"In {source}, the group column {quoted(name)} is empty in {counted(found.rows)}"
                f"{_first(found.example, settings)}.",
                "Fill it in, or make each such row a group of its own with --missing-group own.",
            )
    if keyed.parser and settings.missing_time == "refuse" and (found := keyed.lacking("time")).rows:
        raise InputError(
            f"In {source}, the time column {quoted(settings.time)} is empty in "
            f"{counted(found.rows)}{_first(found.example, settings)}.",
            "Fill it in, or keep such rows out of every split with --missing-time aside. "
            "If they are older than all others, --missing-time train will do.",
        )
    if (
        not settings.balances_labels
        and keyed.strata.rows > MOST_CLASSES
        and (strata := keyed.count_strata()) > MOST_CLASSES
    ):
        raise InputError(
            f"{source} has {strata:,} classes; at most {MOST_CLASSES:,} can be balanced.",
            "Start the ledger with --no-stratify, or with fewer --stratify columns.",
        )


def _first(id: str | None, settings: Settings) -> str:
    return f" (such as id {id})" if settings.id else ""

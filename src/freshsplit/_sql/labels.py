"""A row's label and stratum, from its cells."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from freshsplit._model.commit import Column
from freshsplit._model.settings import OPEN_ENDED, REGRESSION, Settings
from freshsplit._model.words import fold
from freshsplit._rules.strata import has_parts
from freshsplit._sql import sql
from freshsplit._sql.forms import as_text


def label_of(columns: Iterable[Column], labels: Sequence[int]) -> str:
    texts = {column.index: as_text(column) for column in columns}
    return joined_label([texts.get(index, "NULL::VARCHAR") for index in labels])


def joined_label(texts: Sequence[str]) -> str:
    """The text of the label's one column, or a vector of its several, unless all are empty."""
    if len(texts) < 2:
        return texts[0] if texts else "NULL::VARCHAR"
    flags = f"list_transform([{', '.join(texts)}], lambda given: {as_flag('given')})"
    vector = "list_transform(flags, lambda flag: coalesce(flag, 0)::INT)::VARCHAR"
    return f"list_transform([{flags}], lambda flags: if(list_count(flags) > 0, {vector}, NULL))[1]"


def class_of(columns: Iterable[Column], labels: Sequence[int]) -> str:
    return f"class_form({label_of(columns, labels)})" if labels else "NULL::VARCHAR"


def label_text(columns: Iterable[Column], indexes: Sequence[int], settings: Settings) -> str:
    text = label_of(columns, indexes)
    return f"nullif({text}, {sql.literal(settings.no_label)})" if settings.no_label else text


def is_label(form: str, settings: Settings) -> str:
    """Whether a class form is one. NA and the like may name a class, but are no quantity."""
    if settings.label is None:
        return "true"
    if settings.no_label:
        form = f"nullif({form}, {sql.literal(settings.no_label)})"
    if settings.task == REGRESSION or settings.awaits_labels:
        return f"(NOT is_missing({form}))"
    return f"({form} IS NOT NULL)"


def for_scoring(text: str, settings: Settings) -> str:
    if settings.has_several_labels:
        return labels_in(text, settings)
    if settings.task == OPEN_ENDED:
        return text
    return f"quantity({text})" if settings.task == REGRESSION else f"class_form({text})"


def label_form(form: str, settings: Settings) -> str:
    """From a class form, the text in which duplicates' labels are compared."""
    if settings.label and settings.is_multilabel(settings.label):
        return f"if({form} IS NULL, NULL, to_json({labels_in(form, settings)})::VARCHAR)"
    return f"value_form({form})"


def classes_in(form: str, settings: Settings) -> str:
    """From a class form, a row for each class."""
    is_several = settings.is_multilabel(str(settings.label))
    return f"unnest({labels_in(form, settings)})" if is_several else form


def stratum(balanced: Sequence[str], settings: Settings) -> str:
    values, lists = [], []
    for name, text in zip(settings.balanced, balanced, strict=True):
        if name == settings.label and settings.is_annotated:  # a class once for each object
            lists.append(f"coalesce(try_cast({text}::JSON AS VARCHAR[]), [])")
        elif settings.is_multilabel(name):
            # Names break ties between strata, and the case of a header must not.
            folded = replace(settings, label_columns=tuple(map(fold, settings.label_columns)))
            lists.append(labels_in(text, Settings() if name in settings.tagged else folded))
        else:
            values.append(
                f"coalesce({text if name in settings.bins else f'class_form({text})'}, '')"
            )
            lists.append(f"[{values[-1]}]")
    if has_parts(settings):
        return f"to_json([{', '.join(lists)}])::VARCHAR"
    return values[0] if values else "''"


def labels_in(text: str, settings: Settings) -> str:
    """The sorted list of a cell's labels."""
    if not settings.vector:
        return listed_in(text, settings)
    name = f"if(flag = 1, {sql.literals(settings.vector)}[position], NULL)"
    names = f"list_transform({as_vector(text)}, lambda flag, position: {name})"
    return f"list_sort(list_distinct(coalesce({names}, [])))"


def listed_in(text: str, settings: Settings) -> str:
    """The same, where they are named. Text that is no list, and has no separator, is one."""
    labels = as_list(f"unpadded({text})")
    if settings.label_separator:
        labels = f"coalesce({labels}, split({text}, {sql.literal(settings.label_separator)}))"
    forms = f"list_transform(coalesce({labels}, [{text}]), lambda label: class_form(label))"
    return f"list_sort(list_distinct({forms}))"


def as_list(text: str) -> str:
    """A list cell, written as JSON or as Python or NumPy prints it, or else NULL."""
    gaps = sql.literal(r"""^\[('[^']*'|"[^"]*")\s+['"]"""), sql.literal(r"""(['"])\s+(['"])""")
    printed = rf"""if(regexp_matches({text}, {gaps[0]}),
        regexp_replace({text}, {gaps[1]}, '\1, \2', 'g'), {text})"""
    return f"""CASE WHEN prefix({text}, '[') THEN coalesce(
        try_cast(try_cast({text} AS JSON) AS VARCHAR[]), try_cast({printed} AS VARCHAR[])) END"""


def as_flag(text: str) -> str:
    """A number, where true and yes are 1, and false and no are 0."""
    return f"""CASE lower(unpadded({text})) WHEN 'true' THEN 1 WHEN 'yes' THEN 1
        WHEN 'false' THEN 0 WHEN 'no' THEN 0 ELSE quantity({text}) END"""


def as_vector(text: str) -> str:
    """A list of numbers, as JSON, Python or NumPy prints it, or else NULL."""
    cells = rf"regexp_split_to_array(trim({text}, e'[] \n'), '[\s,]+')"
    numbers = f"list_transform({cells}, lambda each: {as_flag('each')})"
    whole = f"list_filter([{numbers}], lambda found: list_count(found) = len(found))[1]"
    return f"CASE WHEN prefix(unpadded({text}), '[') THEN {whole} END"

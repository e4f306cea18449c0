"""Match the columns of two files by what they hold, where their names differ."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
from scipy.optimize import linear_sum_assignment

from freshsplit._batch.loaded import Loaded
from freshsplit._batch.samples import sample
from freshsplit._inputs.columns import lay_over
from freshsplit._model.settings import Settings
from freshsplit._model.words import fold
from freshsplit._operations.ingest.content import as_sampled, sample_size
from freshsplit._rules.profile import content, names
from freshsplit._rules.profile.sampled import Sampled

_MOST_PAIRS = 250_000
_TOO_FAR = 0.5
# Beside 1 for the values that two columns share.
_NAME, _SHAPE, _POSITION = 0.4, 0.3, 0.2


def match_columns(loaded: Loaded, settings: Settings) -> list[dict[str, str]]:
    """For each source, its own name of each column that it has under another than the first."""
    headers = loaded.headers
    folded = [set(map(fold, header)) - set(map(fold, settings.labels)) for _, header in headers]
    if not any(own - folded[0] and folded[0] - own for own in folded):
        return [{} for _ in headers]
    layout, sizes = lay_over(headers, Settings()), loaded.sizes
    drawn = sample(loaded, layout, [sample_size(len(layout.names)) / size for size in sizes]).rows
    samples = []
    for rows, size, own, indexes in zip(drawn, sizes, folded, layout.sources, strict=True):
        columns = as_sampled(layout.names, rows, size)
        kept = (columns[at] for at in indexes if fold(layout.names[at]) in own)
        samples.append([each for each in kept if not names.is_saved_index(each.name, layout.names)])
    return [_match(samples[0], each, layout.names) for each in samples]


def _match(
    first: Sequence[Sampled], other: Sequence[Sampled], header: Sequence[str]
) -> dict[str, str]:
    """A wrong match would hide copies, so it is not risked where the shared columns will do."""
    shared = {each.name for each in first} & {each.name for each in other}
    ours, theirs = ([each for each in side if each.name not in shared] for side in (first, other))
    known = content.choose([each for each in first if each.name in shared], header, False)
    if known.kind:
        return {}
    if content.is_telling(known.columns) or len(ours) * len(theirs) > _MOST_PAIRS:
        ours, theirs = ([c for c in side if c.is_file or c.is_text] for side in (ours, theirs))
    if not (ours and theirs):
        return {}
    common, shape, name = (
        np.array([[measure(one, each) for each in theirs] for one in ours], dtype=float)
        for measure in (_shared_values, _likeness, _like_names)
    )
    fits = (shape > 0) | (common > _TOO_FAR)
    common /= np.maximum(common.max(axis=1, keepdims=True), 1e-9)
    merit = (1 + common + _SHAPE * shape + _NAME * name + _POSITION * np.eye(*fits.shape)) * fits
    pairs = zip(*linear_sum_assignment(merit, maximize=True), strict=True)
    return {ours[one].name: theirs[each].name for one, each in pairs if fits[one, each]}


def _shared_values(one: Sampled, other: Sampled) -> float:
    shared = len(one.counts.keys() & other.counts.keys())
    return shared / max(min(len(one.values), len(other.values)), 1)


def _likeness(one: Sampled, other: Sampled) -> float:
    """0 for columns of different kinds, and 1 for those of one shape."""
    if one.numbers is not None and other.numbers is not None:
        both = np.concatenate([one.numbers, other.numbers])
        below = [np.searchsorted(each, both) / len(each) for each in (one.numbers, other.numbers)]
        return max(1 - float(np.abs(below[0] - below[1]).max()) / _TOO_FAR, 0)
    if one.is_file or other.is_file or one.is_time or other.is_time:
        return float((one.is_file, one.is_time) == (other.is_file, other.is_time))
    short, long = sorted((one.length, other.length))
    is_free = one.is_varied and other.is_varied and (short >= 2 or (one.is_code and other.is_code))
    return (
        max(short, 0.1) / max(long, 0.1) if is_free or (short and _shared_values(one, other)) else 0
    )


def _like_names(one: Sampled, other: Sampled) -> float:
    return SequenceMatcher(None, fold(one.name), fold(other.name)).ratio()

"""Random settings, for the property tests."""

from hypothesis import strategies as st

SPLITS = [
    "auto",
    {"train": 0.5, "validation": 0.25, "test": 0.25},
    {"train": 0.8, "validation": 0.1, "test": 0.1},
    {"train": 0.7, "validation": 0.2, "test": 0.1},
    {"train": None, "validation": 0.15, "test": 4},
    {"train": 0.8, "test": 0.2},
    {"train": None, "test": 5},
    {"train": 0.6, "validation": 0.2, "test": 0.15, "final": 0.05},
    {"train": None, "a": 0.1, "b": 2, "c": 0.2, "d": 0.1},
]


def names(splits):
    return ["train", "validation", "test"] if splits == "auto" else list(splits)


@st.composite
def changeable_settings(draw, like=None):
    """Settings that `set` takes too. With `like`, the splits keep their names."""
    splits = draw(st.sampled_from([s for s in SPLITS if not like or names(s) == names(like)]))
    above_train = [*names(splits)[1:], "reserve"]
    fraction = st.sampled_from([0.5, 0.3, 0.2, 1.0, 0.0])
    fractions = st.fixed_dictionaries(dict.fromkeys(above_train, fraction))
    workflow = draw(st.sampled_from(["hybrid", "waterfall", "dump"]))
    hybrid = st.sampled_from([0.5, 0.1, 0.9])
    return {
        "splits": splits,
        "workflow": workflow,
        "dump_share": {"dump": 1, "waterfall": 0}.get(workflow, draw(hybrid)),
        "trickle": draw(st.sampled_from(["settle", "settle", "rule"]) | fractions),
        "retire": draw(st.sampled_from(["evenly", "oldest"])),
        "reserve": draw(st.sampled_from([0, 4, 0.2])),
        "tolerance": draw(st.sampled_from([1, 0.25])),
    }

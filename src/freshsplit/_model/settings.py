"""A ledger's settings: read from what users give, and stored with every default resolved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Integral
from typing import Any

from freshsplit._model.amounts import Amount, parse_amount, parse_number, parse_share, show_amount
from freshsplit._model.splits import RESERVE, Splits, parse_splits
from freshsplit._model.words import quoted, suggestion
from freshsplit.errors import UsageError

TrickleArgument = str | Mapping[str, float | str]

_DUMP_SHARES = {"dump": Decimal(1), "waterfall": Decimal(0), "hybrid": Decimal("0.5")}


@dataclass(frozen=True)
class Settings:
    id: tuple[str, ...] = ()
    """Empty where ids are generated."""
    label: str | None = None
    no_stratify: bool = False
    splits: Splits = parse_splits("auto")  # noqa: RUF009 (frozen)
    workflow: str = "hybrid"
    dump_share: Decimal = _DUMP_SHARES["hybrid"]
    trickle: str | tuple[Decimal, ...] = "settle"
    """`settle`, `rule`, or the fraction that leaves each place above the lowest, low to high."""
    retire: str = "evenly"
    reserve: Amount = 0
    tolerance: Decimal = Decimal(1)
    seed: int = 0

    @property
    def stratified(self) -> bool:
        return self.label is not None and not self.no_stratify

    @property
    def places(self) -> tuple[str, ...]:
        """The splits and then the reserve, low to high."""
        return (*self.splits.names, RESERVE)

    def updated(self, **given: Any) -> "Settings":
        """These settings with the given ones checked and put in. None leaves one as it is."""
        new = {name: _PARSERS[name](value) for name, value in given.items() if value is not None}
        settings = replace(self, **{name: new[name] for name in new.keys() - {"trickle"}})
        if "trickle" in new:
            settings = replace(settings, trickle=_parse_trickle(new["trickle"], settings.places))
        usual = _DUMP_SHARES[settings.workflow]
        if "dump_share" not in new and settings.workflow != self.workflow:
            settings = replace(settings, dump_share=usual)
        if settings.workflow != "hybrid" and settings.dump_share != usual:
            raise UsageError(
                f"The {settings.workflow} workflow has a dump share of {usual}.",
                "To choose the share, use --workflow hybrid.",
            )
        return settings

    def plain(self) -> dict[str, Any]:
        """The settings as JSON values, in the forms that `updated` takes."""
        trickle = self.trickle
        if not isinstance(trickle, str):
            pairs = reversed(list(zip(self.places[1:], trickle, strict=True)))
            trickle = ",".join(f"{place}={part.normalize():f}" for place, part in pairs)
        return {
            "id": list(self.id),
            "label": self.label,
            "no_stratify": self.no_stratify,
            "splits": str(self.splits),
            "workflow": self.workflow,
            "dump_share": float(self.dump_share),
            "trickle": trickle,
            "retire": self.retire,
            "reserve": self.reserve if isinstance(self.reserve, int) else show_amount(self.reserve),
            "tolerance": float(self.tolerance),
            "seed": self.seed,
        }

    def changes_from(self, before: "Settings") -> dict[str, tuple[Any, Any]]:
        old, new = before.plain(), self.plain()
        return {name: (old[name], new[name]) for name in new if old[name] != new[name]}


def parse_choice(value: object, choices: Sequence[str], what: str) -> str:
    choice = str(value).strip().lower()
    if choice not in choices:
        raise UsageError(
            f"{what} cannot be {quoted(str(value))}.", suggestion(choice, choices, "choices")
        )
    return choice


def _parse_trickle(value: TrickleArgument, places: tuple[str, ...]) -> str | tuple[Decimal, ...]:
    if isinstance(value, Mapping):
        pairs = [(str(place), fraction) for place, fraction in value.items()]
    elif "=" in str(value):
        parts = (part.partition("=") for part in value.split(","))
        pairs = [(place.strip(), fraction) for place, _, fraction in parts]
    else:
        return parse_choice(value, ("settle", "rule"), "--trickle")
    if sorted(place for place, _ in pairs) != sorted(places[1:]):
        raise UsageError(
            f"--trickle needs one fraction for each of {', '.join(reversed(places[1:]))}.",
            f"Write it like {','.join(f'{place}=0.3' for place in reversed(places[1:]))}.",
        )
    fractions = dict(pairs)
    return tuple(parse_share(fractions[place], f"The fraction of {place}") for place in places[1:])


def _parse_id(value: object) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list | tuple) else (str(value),)


def _parse_reserve(value: object) -> Amount:
    amount = parse_amount(value, "--reserve")
    if isinstance(amount, Decimal) and amount == 1:
        raise UsageError("A reserve of 100% leaves no rows for the splits.", "Keep a part: 10%.")
    return amount or 0


def _parse_seed(value: object) -> int:
    if not isinstance(value, Integral) and not str(value).isdecimal():
        raise UsageError(f"--seed is {quoted(str(value))}.", "Give a whole number.")
    return int(value if isinstance(value, Integral) else str(value))


def _as_stored(number: Decimal) -> Decimal:
    """JSON holds a float, so a setting must act the same before and after it is stored."""
    return Decimal(str(float(number)))


_PARSERS: dict[str, Any] = {
    "id": _parse_id,
    "label": str,
    "no_stratify": bool,
    "splits": parse_splits,
    "workflow": lambda value: parse_choice(value, tuple(_DUMP_SHARES), "--workflow"),
    "dump_share": lambda value: _as_stored(parse_share(value, "--dump-share")),
    "trickle": lambda value: value,  # read once the splits' names are known
    "retire": lambda value: parse_choice(value, ("evenly", "oldest"), "--retire"),
    "reserve": _parse_reserve,
    "tolerance": lambda value: _as_stored(parse_number(value, "--tolerance")),
    "seed": _parse_seed,
}

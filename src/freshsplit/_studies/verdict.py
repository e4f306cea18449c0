"""Which workflow a replay speaks for, if for any."""

from collections.abc import Mapping

import numpy as np
from scipy.special import stdtrit

from freshsplit._model.plan import Floats
from freshsplit._model.settings import Settings
from freshsplit._studies.curves import TEST, TRUE

_FEWEST_ORDERS, _ENOUGH_ORDERS = 3, 20
_FALSE_CHOICES = 0.05
_WEAR = "A replay takes no looks, so it leaves out the wear of a test set that is never refreshed."


def recommend(errors: Mapping[str, Floats], settings: Settings) -> tuple[str | None, str]:
    """A workflow costs its true error plus the RMSE of its estimate, order by order."""
    costs = {name: _cost(each[:, 1:]) for name, each in errors.items()}
    if len(costs["hybrid"]) < _FEWEST_ORDERS:
        return None, f"It takes {_FEWEST_ORDERS} orders to tell a difference from noise."
    best, *others = sorted(costs, key=lambda name: costs[name].mean())
    beaten = [name for name in others if _is_positive(costs[name] - costs[best])]
    hybrid = f"--workflow hybrid --dump-share {settings.dump_share}"
    if best != "hybrid" and "hybrid" in beaten:
        use = f"Use --workflow {best}: it did clearly better than {' and '.join(beaten)}."
        return best, f"{use} {_WEAR}" if best == "dump" else use
    if best == "hybrid" and beaten == others:
        return best, f"Use {hybrid}: it did clearly better than {' and '.join(beaten)}."
    more = " More --orders may settle it." * (len(costs["hybrid"]) < _ENOUGH_ORDERS)
    keep = f"so keep {hybrid}.{more}"
    if beaten:
        (close,) = set(others) - set(beaten)
        tie = f"The difference between {best} and {close} is within noise"
        return None, f"{best.title()} did clearly better than {beaten[0]}. {tie}, {keep}"
    return None, f"The differences are within noise, {keep}"


def _cost(errors: Floats) -> Floats:
    missed = errors[..., TEST] - errors[..., TRUE]
    return errors[..., TRUE].mean(axis=1) + np.sqrt(np.square(missed).mean(axis=1))  # type: ignore[no-any-return]


def _is_positive(gaps: Floats) -> bool:
    """A paired t-test, which allows for the three pairs that could have been compared."""
    quantile = stdtrit(len(gaps) - 1, 1 - _FALSE_CHOICES / 6)
    return bool(gaps.mean() > quantile * gaps.std(ddof=1) / len(gaps) ** 0.5)

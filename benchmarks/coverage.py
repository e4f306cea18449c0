"""How often does a score's 95% interval, as it is told, hold the true score?

A model of fixed skill is scored on fresh samples. In groups, both the class mix and the model's
skill vary from group to group, and the sizes are log-normal.
"""

import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy.special import expit

from freshsplit._model.scoring import METRICS
from freshsplit._scoring.feedback import rounded
from freshsplit._scoring.intervals import difference, estimate
from freshsplit._scoring.metrics import named
from freshsplit._scoring.rows import LabelsAndPredictions

TRIALS, MORE_TRIALS = 1000, 10_000  # the more for a mean over rows, whose jackknife is quick
SAMPLES = {"500 rows": (500, False), "30 groups": (30, True), "100 groups": (100, True)}
PAIRED = "accuracy, difference"


def generate(generator, units, grouped, task):
    """The sheets of a model and of a weaker one."""
    sizes = 1 + generator.lognormal(2.5, 0.7, units).astype(int) * grouped
    unit = np.repeat(generator.permutation(units), sizes)
    lean, skill = generator.normal(0, 0.5, (2, units))[:, unit]
    rows, sheets = np.arange(len(unit)), []
    level = lean + generator.normal(size=len(unit))
    for noise in (0.7, 1.0):
        guess = level + noise * np.exp(skill / 2) * generator.normal(size=len(unit))
        if task == "regression":
            sheets.append(LabelsAndPredictions((), rows, rows, unit, 2 * level, level + guess))
        else:
            chance = expit(2 * (guess - 0.5))
            truth, predicted = (level > 0.5).astype(int), (chance > 0.5).astype(int)
            chances = np.column_stack([1 - chance, chance])
            sheets.append(
                LabelsAndPredictions(("0", "1"), rows, rows, unit, truth, predicted, chances)
            )
    return sheets


def coverage(task, name, units, grouped):
    generator = np.random.default_rng(0)
    metric = named(name.partition(",")[0], "1" if task == "classification" else None)
    strong, weak = generate(generator, 200_000 if grouped else 4_000_000, grouped, task)
    truth, held = metric(strong) - metric(weak) * (name == PAIRED), 0
    trials = MORE_TRIALS if metric.by_row else TRIALS
    for _ in range(trials):
        strong, weak = generate(generator, units, grouped, task)
        found = difference(metric, strong, weak) if name == PAIRED else estimate(metric, strong)
        low, high = rounded(found, metric)[1]
        held += low <= truth <= high
    return held / trials


def main():
    cases = [(task, name) for task in ("classification", "regression") for name in METRICS[task]]
    cases.append(("classification", PAIRED))
    print(" " * 22 + "".join(f"{title:>12}" for title in SAMPLES))
    with ProcessPoolExecutor() as pool:
        jobs = {
            name: [pool.submit(coverage, task, name, *sample) for sample in SAMPLES.values()]
            for task, name in cases
            if name in (sys.argv[1:] or [name])
        }
        for name, line in jobs.items():
            print(f"{name:<22}" + "".join(f"{job.result():>12.1%}" for job in line), flush=True)


if __name__ == "__main__":
    main()

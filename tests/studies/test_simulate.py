import json
from pathlib import Path

import pandas as pd
import pytest

from tests.helpers import contents, run


def test_the_papers_simulation_comes_out(walks_once):
    told = json.loads(run("simulate --repetitions 2 --out study --json").stdout)
    found = told["workflows"]
    assert list(found) == ["dump", "waterfall", "hybrid"]
    for each in found.values():
        assert each["true_error"][0] > 0.4
        assert each["test_error"][0] < 0.15
        assert each["true_error"][-1] == pytest.approx(0.15, abs=0.025)
    dump, waterfall, hybrid = found.values()
    assert dump["mean_true_error"] < hybrid["mean_true_error"] < waterfall["mean_true_error"]
    assert dump["mean_bias"] < min(0, hybrid["mean_bias"], waterfall["mean_bias"])

    numbers = pd.read_csv("study/simulation.csv")
    assert list(numbers[numbers["workflow"] == "dump"]["true_error"]) == dump["true_error"]
    for number in range(4, 8):
        assert Path(f"study/figure{number}.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("flag", ["--repetitions 0", "--jobs 0", "--seed -1"])
def test_an_impossible_count_is_wrong_usage(flag):
    assert flag.split()[0] in run(f"simulate {flag} --out study", status=2).stderr
    assert contents() == {}

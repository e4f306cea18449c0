PYTHON ?= python3
PYTHONS ?= $(PYTHON)
BIN := .venv/bin
USE_LIBRARIES := src tests/buckets/test_ledgers.py tests/inputs tests/scoring tests/backends/test_contract.py tests/cli/test_commands.py \
	tests/operations/test_near.py tests/report/test_report.py tests/server/test_client.py tests/store/test_format1.py
SPREAD := --numprocesses auto --dist worksteal
# Installed first, so that they are pinned too. PySpark comes as source, and needs setuptools.
BUILDERS := hatchling editables setuptools

.PHONY: demo test test-all exhaustive lowest installs harnesses speed install browser model pins

demo: install
	$(BIN)/freshsplit demo

test: install browser model
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest $(SPREAD) -m "not exhaustive"

test-all: test exhaustive installs lowest harnesses

exhaustive: install
	$(BIN)/pytest $(SPREAD) -m exhaustive
	SPARK_TEST_MASTER='local-cluster[2,1,1024]' $(BIN)/pytest -m spark -k "contract or frames or driver or every_command"

# With the oldest version of each dependency that pyproject.toml allows. Inspect needs newer ones.
lowest: browser
	$(PYTHON) -m venv --clear .venv/lowest
	sed -n '/^dependencies/,/^dev/p' pyproject.toml | grep -oE '[a-z0-9-]+>=[0-9.]+' \
		| sed 's/>=/==/' > .venv/lowest/constraints.txt
	.venv/lowest/bin/python -m pip install --quiet --constraint .venv/lowest/constraints.txt \
		--editable ".[buckets,chrf,datasets,pictures,polars,server,spark]" hypothesis opencv-python-headless \
		playwright pytest-xdist
	.venv/lowest/bin/pytest $(SPREAD) -m "not exhaustive" $(USE_LIBRARIES) --ignore tests/inputs/test_logs.py

installs: install
	PYTHONS="$(PYTHONS)" $(BIN)/pytest tests/docs/test_installs.py

# With the real lm-evaluation-harness and DSPy, which are no dependencies.
harnesses:
	$(PYTHON) -m venv --clear .venv/harnesses
	.venv/harnesses/bin/python -m pip install --quiet --editable ".[inspect]" "python-dateutil<3" \
		dspy lm-eval hypothesis pillow pytest
	.venv/harnesses/bin/pytest tests/inputs/test_logs.py

speed: install
	$(BIN)/python benchmarks/speed

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt $(BUILDERS)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --no-build-isolation --editable ".[dev]"
	touch $@

# The pages are tested in Chromium: the one on the path, Debian's, or else Playwright's own.
browser: install
	@command -v chromium >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -qq --yes chromium; } \
		|| $(BIN)/playwright install chromium

# Two tests need the usual language model, and skip if it cannot be had.
model: install
	-$(BIN)/python -c 'from freshsplit._inputs import encoders; encoders.open_encoder(encoders.ENGLISH)'

# Pin the newest version of everything. Run it with the oldest supported Python.
pins:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --upgrade $(BUILDERS) --editable ".[dev]"
	$(BIN)/python -m pip freeze --all --exclude pip --exclude-editable | sed 's/+cpu$$//' > constraints.txt

"""The samples that lm-evaluation-harness writes with `--log_samples`."""

import json
import re
from pathlib import Path
from typing import Any

from freshsplit._inputs.logs.sample import Log, LoggedSample
from freshsplit._model.nested import texts_in
from freshsplit.errors import InputError

_NO_METRICS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter"}
_BY_ROW = {"perplexity": "log_likelihood"}
"""What a sample holds, where the harness's figure is no mean of it."""


def is_log(path: Path, start: bytes) -> bool:
    return bool(re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"doc_id":\s*\d+,\s*"doc":\s*\{', start))


def read(path: Path) -> Log:
    """A line is one filter's view of a document, and no further sample of it."""
    samples, scores, number = list[LoggedSample](), dict[object, dict[str, Any]](), 0
    try:
        with path.open("rb") as lines:
            for number, line in enumerate(lines, start=1):  # noqa: B007 (for the error)
                if not line.strip():
                    continue
                record = json.loads(line)
                found, doc, key = _scores(record), record["doc"], record["doc_id"]
                if key not in scores or found.keys() & scores[key].keys():
                    scores[key] = {}
                    samples.append(LoggedSample(None, dict(doc), texts_in(doc), scores[key]))
                scores[key] |= found
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"Line {number:,} of {path.name} is not a sample of lm-evaluation-harness.",
            "Check that it arrived whole.",
        ) from error
    return Log(path.name, samples)


def _scores(record: dict[str, Any]) -> dict[str, Any]:
    """Named as in its table of results. Older releases do not list their metrics."""
    others = [key for key in record if key not in _NO_METRICS and not key.endswith("_hash")]
    ending = "" if record.get("filter", "none") == "none" else f",{record['filter']}"
    names = record.get("metrics", others)
    return {_BY_ROW.get(name, name) + ending: record[name] for name in names}

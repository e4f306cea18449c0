"""What a search of a corpus was asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from freshsplit._model import extras
from freshsplit._model.arguments import CHOICES, parse_choice, parse_similarity
from freshsplit.errors import UsageError


@dataclass(frozen=True)
class Depth:
    duplicates: str
    """`exact`, `near` or `semantic`."""
    encoder: object = None
    similarity: float = 0


@dataclass(frozen=True)
class CorpusRequest:
    corpus: object
    given: Mapping[str, Any]
    depth: Depth
    listing: Path | None
    clean_out: Path | None
    page: Path | None
    split_column: str | None = None


def depth_of(given: Mapping[str, Any]) -> Depth:
    """By default, as deep as what is installed allows."""
    encoder = given.get("encoder")
    usual = "semantic" if encoder or extras.has("semantic") else "near"
    choices = [each for each in CHOICES["duplicates"] if each != "ignore"]
    duplicates = parse_choice(
        given.get("duplicates") or usual, choices, "With --against, --duplicates"
    )
    if duplicates != "semantic" and (encoder or given.get("similarity")):
        raise UsageError(
            "--encoder and --similarity are for rewordings, which this search does not look for.",
            'Leave them out; or leave out --duplicates, with the extra "semantic" installed.',
        )
    similarity = parse_similarity(given["similarity"]) if given.get("similarity") else None
    return Depth(duplicates, encoder or None, float(similarity or 0))

"""The formats that come in and go out, and how a file's name or first bytes tell which it is."""

import re
from pathlib import Path, PurePath

LINKS, COPIES = "links", "copies"
"""A folder of files, a subfolder a class."""
COCO, YOLO, VOC = ANNOTATED = ("coco", "yolo", "voc")
"""Pictures with their annotations. Each has a file in `annotated`."""
FORMATS = ("csv", "tsv", "parquet", "jsonl", "xlsx", LINKS, COPIES, *ANNOTATED)
ARROW = "arrow"
"""A format that only comes in, as Feather does. Its rows go out as Parquet."""
READABLE = "freshsplit reads CSV, TSV, JSON, Parquet, Feather and workbooks."
PACKINGS = (".gz", ".bz2", ".xz", ".zst", ".zip", ".tar", ".tgz")

_BY_SUFFIX = {
    ".csv": "csv",
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".feather", ".arrow", ".arrows", ".ipc"), ARROW),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "xlsx"),
}
_BY_START = {
    rb"PAR1": "parquet",
    rb"ARROW1": ARROW,
    rb"PK\x03\x04": "xlsx",
    rb'(\xef\xbb\xbf)?[\s[]*\{\s*"': "jsonl",
}
_FOREIGN = {
    "an ARFF file": (".arff",),
    "a CoNLL file, with a line for each token": (".conll", ".conllu", ".conllx", ".iob", ".bio"),
    "a LIBSVM file": (".libsvm", ".svmlight", ".svm"),
    "a database": (".sqlite", ".sqlite3", ".db", ".duckdb"),
    "a file of arrays": (".npy", ".npz", ".h5", ".hdf5", ".mat", ".pt", ".tfrecord"),
    "a pickle": (".pkl", ".pickle", ".joblib"),
    "a statistics program's file": (".dta", ".sav", ".sas7bdat", ".xpt", ".rds", ".rdata"),
    "an Avro or ORC file": (".avro", ".orc"),
    "a document": (".xml", ".html", ".htm", ".pdf", ".docx", ".yaml", ".yml"),
    "a picture or a recording": (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".wav", ".mp3", ".mp4"),
    "a 7z or RAR archive": (".7z", ".rar"),
}
_FLAGS = {
    "encoding": ("csv", "tsv", "jsonl"),
    "separator": ("csv", "tsv"),
    "columns": ("csv", "tsv", "xlsx"),
    "sheet": ("xlsx",),
}


def by_name(path: PurePath) -> str:
    """
    >>> by_name(PurePath("rows.JSONL.gz")), by_name(PurePath("rows.data"))
    ('jsonl', 'csv')
    """
    return _BY_SUFFIX.get(_unpacked(path).suffix.lower(), "csv")


def by_content(content: bytes) -> str:
    return next((name for start, name in _BY_START.items() if re.match(start, content)), "csv")


def foreign(path: PurePath) -> str | None:
    """What a file is, if its name tells of a format that is not read."""
    suffix = _unpacked(path).suffix.lower()
    return next((what for what, suffixes in _FOREIGN.items() if suffix in suffixes), None)


def takes(format: str, flag: str) -> bool:
    return format in _FLAGS[flag]


def is_packed(path: PurePath) -> bool:
    return path.suffix.lower() in PACKINGS


def is_archive(path: PurePath) -> bool:
    """Only the name of the file inside tells its format."""
    return bool(re.search(r"\.(zip|tgz|tar(\.\w+)?)$", path.name.lower()))


def stem(name: str) -> str:
    return _unpacked(PurePath(name)).stem


def is_table(path: Path) -> bool:
    return _unpacked(path).suffix.lower() in _BY_SUFFIX


def is_parquet(path: Path) -> bool:
    return _BY_SUFFIX.get(path.suffix.lower()) == "parquet"


def _unpacked(path: PurePath) -> PurePath:
    return _unpacked(path.with_suffix("")) if path.suffix.lower() in PACKINGS else path

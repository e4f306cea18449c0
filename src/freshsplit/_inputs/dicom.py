"""Whose scan a DICOM file is, and where and when it was made. No other field is read."""

import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from freshsplit._inputs.memo import Memo
from freshsplit._model.extras import require
from freshsplit.errors import InputError

PATIENT, SITE, DATE = "patient", "site", "date"
INDEX = "dicomdir"
_TAGS = {PATIENT: "PatientID", SITE: "InstitutionName", DATE: "StudyDate"}
_SUFFIXES, _TRIED = (".dcm", ".dicom", ".ima"), 20


def are_scans(paths: Sequence[str], memo: Memo) -> bool:
    """Scanners often give them no suffix."""
    tried = paths[:: max(len(paths) // _TRIED, 1)]
    return 2 * sum(memo.each("is_scan", tried, is_scan)) > len(tried)


def is_scan(path: str) -> bool:
    with Path(path).open("rb") as file:
        return path.lower().endswith(_SUFFIXES) or file.read(132)[128:] == b"DICM"


def columns_of(paths: Sequence[str], memo: Memo) -> dict[str, list[str | None]]:
    require("pictures", "Reading DICOM")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pydicom")  # its warnings quote the values
        rows = memo.each("dicom", paths, _fields)
    return {name: [row[at] for row in rows] for at, name in enumerate(_TAGS)}


def are_classes(folders: Sequence[str | None], columns: dict[str, list[str | None]]) -> bool:
    """Unless each holds one patient, or they are the sites."""
    held = {name: defaultdict[str | None, set[str | None]](set) for name in (PATIENT, SITE)}
    for name, found in held.items():
        for folder, value in zip(folders, columns[name], strict=True):
            found[folder].add(value)
    sites = held[SITE].values()
    are_sites = all(len(each) == 1 for each in sites) and len({*columns[SITE]}) == len(sites)
    return any(len(each) > 1 for each in held[PATIENT].values()) and not are_sites


def _fields(path: str) -> list[str | None]:
    import pydicom

    try:
        tags = ["SOPClassUID", *_TAGS.values()]
        scan = pydicom.dcmread(path, stop_before_pixels=True, force=True, specific_tags=tags)
        if "SOPClassUID" not in scan and "PatientID" not in scan:
            raise ValueError(path)
        patient, site, date = (str(scan.get(tag) or "").strip() for tag in _TAGS.values())
    except Exception as error:  # of many kinds, for a damaged file
        raise InputError(
            f"{path} is no whole DICOM file.", "Fetch it again, or take it out of the folder."
        ) from error
    day = re.fullmatch(r"(\d{4})\.?(\d\d)\.?(\d\d)", date)
    return [patient or None, site or None, "-".join(day.groups()) if day else None]

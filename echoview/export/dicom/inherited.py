"""What a source says of its patient and study. A report repeats it, but only in a valid form."""

import re
from collections.abc import Callable

from pydicom import Dataset

from echoview.media.dicom.values import items, number, parse_date, parse_time, text


def _date(written: str) -> str:
    day = parse_date(written)
    return f"{day:%Y%m%d}" if day and day.year >= 1000 else ""


def _time(written: str) -> str:
    if re.fullmatch(r"([01]\d|2[0-3])([0-5]\d([0-5]\d(\.\d{1,6})?)?)?", written):
        return written
    clock = parse_time(written)
    return f"{clock:%H%M%S}" if clock else ""


def _matching(form: str) -> Callable[[str], str]:
    return lambda written: written if re.fullmatch(form, written) else ""


_ONE_VALUE, _SHORT = _matching(r"[^\\\x00-\x1f]*"), _matching(r"[^\\\x00-\x1f]{0,16}")
_VALUES = _matching(r"[^\x00-\x1f]*")
_DECIMAL = _matching(r"(?=.{1,16}$)\d+(\.\d*)?")
# Each gives the value in a valid form, or else nothing. The first nine must be there, if empty.
COPIED: dict[str, Callable[[str], str]] = {
    "PatientName": _ONE_VALUE,
    "PatientID": _ONE_VALUE,
    "PatientBirthDate": _date,
    "PatientSex": _matching("[MFO]"),
    "StudyDate": _date,
    "StudyTime": _time,
    "StudyID": _SHORT,
    "AccessionNumber": _SHORT,
    "ReferringPhysicianName": _ONE_VALUE,
    "IssuerOfPatientID": _ONE_VALUE,
    "StudyDescription": _ONE_VALUE,
    "EthnicGroup": _SHORT,
    "PatientBirthTime": _time,
    "PhysiciansOfRecord": _VALUES,
    "NameOfPhysiciansReadingStudy": _VALUES,
    "AdmittingDiagnosesDescription": _VALUES,
    "AdditionalPatientHistory": str,
    "PatientComments": str,
    "OtherPatientNames": _VALUES,
    "MedicalAlerts": _VALUES,
    "Allergies": _VALUES,
    "Occupation": _SHORT,
    "AdmissionID": _ONE_VALUE,
    "PatientState": _ONE_VALUE,
    "SmokingStatus": _matching("YES|NO|UNKNOWN"),
    "LastMenstrualDate": _date,
    "PatientAge": _matching(r"\d{3}[DWMY]"),
    "PatientSize": _DECIMAL,
    "PatientWeight": _DECIMAL,
}
REQUIRED = tuple(COPIED)[:9]
# For each sequence, what an item must have, and what it may.
_SEQUENCES = {
    "OtherPatientIDsSequence": (("PatientID", "TypeOfPatientID"), ("IssuerOfPatientID",)),
    "ProcedureCodeSequence": (
        ("CodeValue", "CodingSchemeDesignator", "CodeMeaning"),
        ("CodingSchemeVersion",),
    ),
}


def beyond_text(header: Dataset) -> Dataset:
    """The attributes that COPIED cannot hold."""
    data = Dataset()
    if (status := number(header, "PregnancyStatus")) in (1, 2, 3, 4):
        data.PregnancyStatus = int(status)
    for keyword, (needed, optional) in _SEQUENCES.items():
        copies = (_item(each, (*needed, *optional)) for each in items(header, keyword))
        if whole := [copy for copy in copies if all(each in copy for each in needed)]:
            setattr(data, keyword, whole)
    return data


def _item(source: Dataset, keywords: tuple[str, ...]) -> Dataset:
    item = Dataset()
    for keyword in keywords:
        if value := _ONE_VALUE(text(source, keyword)):
            setattr(item, keyword, value)
    return item

"""The patient, study and source images that new objects refer to."""

import re
from copy import deepcopy
from typing import Any

from pydicom import Dataset, uid

from echoview import __version__
from echoview.media.dicom.header import text
from echoview.media.dicom.reader import read_header
from echoview.media.faults import reading
from echoview.review.item import Item
from echoview.review.study import Study

_DATE, _TIME, _ANY = r"\d{8}", r"\d\d(\d\d(\d\d(\.\d{1,6})?)?)?", ".*"
# These may be empty, so a malformed value is left out and not passed on.
_COPIED = {
    "PatientName": _ANY,
    "PatientID": _ANY,
    "PatientBirthDate": _DATE,
    "PatientSex": "[MFO]",
    "StudyDate": _DATE,
    "StudyTime": _TIME,
    "StudyID": ".{0,16}",
    "AccessionNumber": ".{0,16}",
    "ReferringPhysicianName": _ANY,
}
_REFERENCE = ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID", "SOPClassUID")


class Context:
    def __init__(self, study: Study) -> None:
        headers = {
            item.key: _header(item) for item in study.items if item.clip.identity and not item.error
        }
        first = next(iter(headers.values()), Dataset())
        self.study = Dataset()
        for keyword, form in _COPIED.items():
            value = text(first, keyword)
            setattr(self.study, keyword, value if re.fullmatch(form, value) else "")
        self.study.StudyInstanceUID = study.owner.study_uid or uid.generate_uid()
        self.sources = {
            key: self._reference(header)
            for key, header in headers.items()
            if all(text(header, keyword) for keyword in _REFERENCE)
        }
        self._series = {number: uid.generate_uid() for number in (901, 902, 903)}

    def new_instance(self, series_number: int, instance_number: int = 1) -> dict[str, Any]:
        """The arguments that every highdicom object takes."""
        return {
            "series_instance_uid": self._series[series_number],
            "series_number": series_number,
            "sop_instance_uid": uid.generate_uid(),
            "instance_number": instance_number,
            "manufacturer": "EchoView",
            "software_versions": __version__,
        }

    def _reference(self, header: Dataset) -> Dataset:
        reference = deepcopy(self.study)
        for keyword in _REFERENCE:
            setattr(reference, keyword, text(header, keyword))
        return reference


def _header(item: Item) -> Dataset:
    with reading(item.clip.path):
        return read_header(item.clip.path)


def frame_number(index: int, evidence: Dataset) -> int | None:
    """DICOM counts from 1, and allows a number only for an object with several frames."""
    return index + 1 if "Multi-frame" in uid.UID(evidence.SOPClassUID).name else None

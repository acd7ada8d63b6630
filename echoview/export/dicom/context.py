"""The patient, study and source images that new objects refer to."""

import re
from copy import deepcopy
from typing import Any

from pydicom import Dataset, uid

from echoview import __version__
from echoview.media.clip import Clip
from echoview.media.dicom.header import text
from echoview.media.dicom.reader import header_of
from echoview.review.clip import ReviewedClip, TimeSource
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
            clip.id: _header(clip) for clip in study.clips if clip.media.identity and not clip.error
        }
        first = next(iter(headers.values()), Dataset())
        self.study = Dataset()
        catalogued = _catalogued(study)
        for keyword, form in _COPIED.items():
            value = catalogued.get(keyword) or text(first, keyword)
            setattr(self.study, keyword, value if re.fullmatch(form, value) else "")
        self.study.StudyInstanceUID = study.uid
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


def _catalogued(study: Study) -> dict[str, str]:
    """Whose study it is comes from the catalogue, whatever has become of its files."""
    patient, earliest = study.patient, study.earliest
    values = {
        "PatientName": patient.name,
        "PatientID": patient.identifier,
        "PatientBirthDate": patient.birth_date,
        "PatientSex": patient.sex,
        "AccessionNumber": study.details.accession,
    }
    identities = (clip.media.identity for clip in study.clips)
    if who := next(filter(None, identities), None):
        # An archive wants the name as this study's scanner spelt it.
        values |= {"PatientName": who.patient_name, "StudyDate": who.study_date}
    elif earliest and earliest.recorded_at and earliest.time_source != TimeSource.MODIFIED:
        moment = earliest.recorded_at
        values |= {"StudyDate": f"{moment:%Y%m%d}", "StudyTime": f"{moment:%H%M%S}"}
    return values


def _header(clip: ReviewedClip) -> Dataset:
    clip.media.source.verify()  # which settles whether the file or its kept copy is read
    return header_of(Clip.of(clip.media, clip.media.source))


def frame_number(index: int, evidence: Dataset) -> int | None:
    """DICOM counts from 1, and allows a number only for an object with several frames."""
    return index + 1 if "Multi-frame" in uid.UID(evidence.SOPClassUID).name else None

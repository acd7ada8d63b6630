"""Which clip and study an opened file is. When in doubt it starts a new study, which can be merged.

Every source of clips ends here: the window's opener, `report`, a receiver or a live recording.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import ClassVar

import cv2

from echoview.catalogue.commands import add_patient, add_study
from echoview.catalogue.reading import read_patient
from echoview.catalogue.rows import Row, Transaction, new_id
from echoview.catalogue.sources import catalogued, clip_of, is_in_place, is_own
from echoview.errors import MediaError
from echoview.media.clip import Clip, Identity
from echoview.media.reader import released_fingerprint
from echoview.media.writing import encode_picture
from echoview.review.study import SITTING, Patient, StudyDetails, digest

THUMBNAIL_SIZE = (152, 114)  # twice the size drawn, for dense screens
_NEIGHBOURS_ASKED = 3


@dataclass(frozen=True)
class Filed:
    study_id: str
    clip_id: str


@dataclass(frozen=True)
class AddFile:
    clip: Clip
    released_fingerprint: str
    thumbnail: bytes
    locating: str | None = None  # a study; the file is then taken only if it is one of its own
    into: str | None = None  # the study that a new recording was made in, if it is still there
    undoable: ClassVar[bool] = False

    @classmethod
    def of(cls, opened: Clip, folder: Path, locating: str | None = None) -> "AddFile":
        """Does the slow reading, so that the transaction is short. May raise MediaError."""
        thumbnail = b""
        with suppress(MediaError):  # playing or analysing it will name the fault
            thumbnail = _thumbnail(opened)
        sampled = released_fingerprint(opened.path)
        opened.source.verify()
        return cls(catalogued(opened, opened.path.resolve(), folder), sampled, thumbnail, locating)

    def apply(self, transaction: Transaction) -> Filed | None:
        if file := self._same_file(transaction):
            clip_id, study_id = file["id"], _study_of(transaction, file)
        else:
            unread = self._unread_file(transaction)
            clip_id = unread["id"] if unread else new_id()
            study_id = _study_of(transaction, unread) if unread else self._study(transaction)
            if not study_id:
                return None
            self._name_study(transaction, study_id)
            time = self._time.isoformat(timespec="seconds")
            source = self.clip.recorded.source.value if self.clip.recorded else "modified"
            transaction.put(
                "clips", clip_id, study_id=study_id, recorded_at=time, time_source=source
            )
        values = {
            "clip_id": clip_id,
            "fingerprint": self.clip.fingerprint,
            "released_fingerprint": self.released_fingerprint,
            "batch": self._batch,
            "path": os.fsencode(self.clip.path),
            "facts": json.dumps(self.clip.to_dict()),
            "thumbnail": self.thumbnail,
        }
        if not file or not values.items() <= file.items():
            transaction.put("files", clip_id, **values)
        self._stop_awaiting(transaction, study_id)
        return Filed(study_id, clip_id)

    @property
    def _who(self) -> Identity:
        return self.clip.identity or Identity()

    @property
    def _patient(self) -> Patient:
        return patient_of(self._who)

    @property
    def _details(self) -> StudyDetails:
        who = self._who
        return StudyDetails(who.accession, who.operator, who.height_cm, who.weight_kg)

    @property
    def _time(self) -> datetime:
        return self.clip.recorded.time if self.clip.recorded else datetime.now()

    @property
    def _batch(self) -> str:
        """Only files that agree in this can share a study unasked. Release 1.0 keyed studies so."""
        patient, uid = self._patient, self._who.study_uid
        folder = "" if uid else str(self.clip.path.parent)
        return digest(patient.name, patient.identifier, patient.birth_date, uid, folder)

    def _same_file(self, transaction: Transaction) -> Row | None:
        """DICOM names its study. A video in a second folder is a second clip, unless it moved."""
        files = self._wanted(transaction, fingerprint=self.clip.fingerprint)
        if here := [file for file in files if file["batch"] == self._batch or self.locating]:
            return here[0]
        clips = {file["id"]: clip_of(file, transaction.folder) for file in files}
        moved = [file for file in files if not is_in_place(clips[file["id"]])]
        folder = self.clip.path.parent.name
        return max(
            moved, key=lambda file: clips[file["id"]].path.parent.name == folder, default=None
        )

    def _unread_file(self, transaction: Transaction) -> Row | None:
        """A clip that came from release 1.0, and is this file."""
        files = self._wanted(transaction, released_fingerprint=self.released_fingerprint)
        moved = None
        for file in (file for file in files if not file["fingerprint"]):
            listed = transaction.find("released_studies", study_id=_study_of(transaction, file))
            if self.locating or any(row["id"] == self._batch for row in listed):
                return file
            if not any(os.path.exists(path) for row in listed for path in self._namesakes(row)):
                moved = moved or file
        return moved

    def _wanted(self, transaction: Transaction, **equal: str) -> list[Row]:
        files = transaction.find("files", **equal)
        return [file for file in files if self.locating in (None, _study_of(transaction, file))]

    def _study(self, transaction: Transaction) -> str:
        """For a file that is new to the catalogue. Empty if it is not the located study's."""
        if self.into and not self.clip.identity and transaction.has("studies", id=self.into):
            return self.into
        listed = transaction.get("released_studies", self._batch)
        if listed and self._who.study_uid and self.locating in (None, listed["study_id"]):
            return str(listed["study_id"])
        if self.locating:
            listed = next(iter(transaction.find("released_studies", study_id=self.locating)), None)
        # A name proves nothing, so by it a file joins only a study that is nobody's.
        if (
            listed
            and self._namesakes(listed)
            and not self._patient.named
            and not self._patient_of(transaction, listed["study_id"]).named
        ):
            return str(listed["study_id"])
        if self.locating:
            return ""
        return self._study_of_batch(transaction) or add_study(
            transaction, add_patient(transaction, self._patient), self._who.study_uid, self._details
        )

    def _study_of_batch(self, transaction: Transaction) -> str | None:
        if not self._who.study_uid and is_own(self.clip.path, self.clip.fingerprint):
            return None  # that folder holds every patient's
        query = """SELECT study_id, min(recorded_at), max(recorded_at), group_concat(clips.id)
                   FROM files JOIN clips USING (id) WHERE batch = ? GROUP BY study_id"""
        rows = transaction.database.execute(query, (self._batch,)).fetchall()
        for study_id, *span, clip_ids in rows:
            patient = self._patient_of(transaction, study_id)
            if len({patient.issuer, self._who.issuer} - {""}) > 1:
                continue  # one ID at two hospitals
            if self._who.study_uid:
                return str(study_id)
            # Once a person has named its patient, the folder's next video may be anybody's.
            named = patient.named and not self._patient.named
            near = all(span) and all(
                abs(self._time - datetime.fromisoformat(each)) <= SITTING for each in span
            )
            if near and not named and _same_drive(transaction, clip_ids.split(",")):
                return str(study_id)
        return None

    def _name_study(self, transaction: Transaction, study_id: str) -> None:
        """A study from release 1.0 has only a title until its first file is read."""
        if self.clip.identity and transaction.has("released_studies", study_id=study_id):
            study, patient = transaction.get("studies", study_id) or {}, self._patient
            if study["uid"] == self._who.study_uid:
                return
            if patient_id := add_patient(transaction, patient):
                transaction.put("patients", patient_id, name=patient.name, sex=patient.sex)
                transaction.put("studies", study_id, patient_id=patient_id)
            uid, details = self._who.study_uid or study["uid"], json.dumps(asdict(self._details))
            transaction.put("studies", study_id, uid=uid, details=details)

    def _stop_awaiting(self, transaction: Transaction, study_id: str) -> None:
        for row in transaction.find("released_studies", study_id=study_id):
            if namesakes := self._namesakes(row):
                found = str(self.clip.path) if str(self.clip.path) in namesakes else namesakes[0]
                awaited = [path for path in json.loads(row["awaited"]) if path != found]
                transaction.put("released_studies", row["id"], awaited=json.dumps(awaited))

    def _namesakes(self, listed: Row) -> list[str]:
        paths = json.loads(listed["awaited"])
        return [path for path in paths if Path(path).name == self.clip.path.name]

    @staticmethod
    def _patient_of(transaction: Transaction, study_id: str) -> Patient:
        return read_patient(transaction, (transaction.get("studies", study_id) or {})["patient_id"])


def patient_of(who: Identity) -> Patient:
    name = who.patient_name.rstrip("^= ")
    return Patient(name, who.patient_id, who.issuer, who.birth_date, who.sex)


def _study_of(transaction: Transaction, file: Row) -> str:
    return str((transaction.get("clips", file["id"]) or {})["study_id"])


def _same_drive(transaction: Transaction, clip_ids: list[str]) -> bool:
    """Another patient's stick has the same folder, but not the same files in it."""
    files = (transaction.get("files", clip_id) for clip_id in clip_ids[-_NEIGHBOURS_ASKED:])
    return any(is_in_place(clip_of(file, transaction.folder)) for file in files if file)


def _thumbnail(clip: Clip) -> bytes:
    height = clip.height * clip.pixel_aspect
    zoom = min(THUMBNAIL_SIZE[0] / clip.width, THUMBNAIL_SIZE[1] / height)
    size = (max(1, round(clip.width * zoom)), max(1, round(height * zoom)))
    frame = clip.frame(min(clip.frame_count // 2, 10))  # a video's later frames are slow to reach
    return encode_picture(
        cv2.resize(frame, size, interpolation=cv2.INTER_AREA), ".jpg", jpeg_quality=80
    )

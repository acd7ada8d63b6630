"""One patient's clips from one visit, or the loose videos of one folder."""

import hashlib
import re
from dataclasses import dataclass

from echoview.media.clip import Clip, Identity
from echoview.media.discovery import natural_order
from echoview.review.item import Item


@dataclass(frozen=True)
class Owner:
    """Whose study it is. Clips share a study only when all of this agrees."""

    name: str = ""
    patient_id: str = ""
    birth_date: str = ""
    study_uid: str = ""
    folder: str = ""  # stands in where the files do not say

    @classmethod
    def of(cls, clip: Clip) -> "Owner":
        who = clip.identity or Identity()
        folder = "" if who.study_uid else str(clip.path.resolve().parent)
        return cls(
            who.patient_name.rstrip("^= "), who.patient_id, who.birth_date, who.study_uid, folder
        )

    @property
    def key(self) -> str:
        return _digest(self.name, self.patient_id, self.birth_date, self.study_uid, self.folder)

    @property
    def pseudonym(self) -> str:
        """The same for all of a patient's studies, so that training can keep them in one split."""
        known = self.patient_id or self.name
        return "p" + (_digest(known, self.birth_date) if known else self.key)


@dataclass(frozen=True)
class Study:
    owner: Owner
    items: tuple[Item, ...]  # in acquisition order

    @property
    def title(self) -> str:
        if name := " = ".join(_spoken(group) for group in self.owner.name.split("=") if group):
            return name
        if self.owner.patient_id:
            return f"Patient {self.owner.patient_id}"
        return f"Folder {self.items[0].clip.path.resolve().parent.name}"

    @property
    def subtitle(self) -> str:
        owner, identity = self.owner, self.items[0].clip.identity or Identity()
        facts = {
            "ID": owner.patient_id,
            "born": _date(owner.birth_date),
            "study": _date(identity.study_date),
        }
        known = [f"{label} {value}" for label, value in facts.items() if value]
        return " · ".join(
            known if owner.name or owner.patient_id else ["The files name no patient", *known]
        )


def acquisition_order(clip: Clip) -> tuple[object, ...]:
    who = clip.identity or Identity()
    return who.acquired, who.series_number, who.instance_number, natural_order(clip.path)


def _digest(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _spoken(name: str) -> str:
    family, *others = name.split("^")
    return ", ".join(filter(None, [family, " ".join(filter(None, others))]))


def _date(text: str) -> str:
    return re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)

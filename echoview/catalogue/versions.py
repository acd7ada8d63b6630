"""Finalising a report. A version is a row, and an archive of its files beside the catalogue."""

import os
from dataclasses import dataclass, field
from typing import ClassVar

from echoview.catalogue.reading import archive_path, read_study
from echoview.catalogue.rows import Transaction
from echoview.errors import RefusedError
from echoview.review.versions import Version


@dataclass(frozen=True)
class Finalise:
    """Refused unless the study is still what the person read. A signature is never undone."""

    study_id: str
    version: Version
    archive: bytes = field(repr=False)
    undoable: ClassVar[bool] = False

    def apply(self, transaction: Transaction) -> None:
        study, version = read_study(transaction, self.study_id), self.version
        if not version.finalised_by.strip():
            raise RefusedError("A report is finalised by a named person. Type your name.")
        if not study or (study.basis, study.next_number) != (version.basis, version.number):
            raise RefusedError(
                "The study has changed meanwhile, so its report is not finalised. Read it again."
            )
        # The file comes first, so that no row names one that is not there.
        path = archive_path(transaction.folder, study.id, version.id)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.write(self.archive)
            file.flush()
            os.fsync(file.fileno())
        transaction.put(
            "versions",
            version.id,
            study_id=study.id,
            number=version.number,
            finalised_at=version.finalised_at.isoformat(timespec="seconds"),
            finalised_by=version.finalised_by,
            study_uid=version.study_uid,
            basis=version.basis,
        )

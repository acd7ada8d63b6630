"""A recording becomes a clip of a study."""

import io

from echoview.catalogue.commands import AssignPatient
from echoview.catalogue.filing import Filed
from echoview.catalogue.intake import take_in
from echoview.catalogue.sources import RECORDED
from echoview.catalogue.store import Catalogue
from echoview.live.tape import Recording
from echoview.review.study import Patient


def store(
    catalogue: Catalogue, recording: Recording, study_id: str | None, patient: Patient | None = None
) -> Filed:
    """Returns once it is safely on disk. After a StoreError it can be tried again.

    Without a study it starts one, of `patient`. If the study is gone, the new one is nobody's.
    """
    taken = take_in(catalogue, io.BytesIO(recording.as_video()), RECORDED, ".mkv", study_id)
    if patient and not study_id:
        catalogue.perform(AssignPatient(taken.study_id, patient))
    return Filed(taken.study_id, taken.clip_id)

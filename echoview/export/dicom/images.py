"""Annotated frames as secondary captures, and the selection of the best frames."""

from collections.abc import Mapping, Sequence

import highdicom
from pydicom import Dataset
from pydicom.sr.codedict import codes

from echoview.export.dicom.context import Context, frame_number
from echoview.export.highlights import Highlight


def capture(context: Context, highlight: Highlight, number: int) -> Dataset:
    image = highdicom.sc.SCImage(
        highlight.picture,
        photometric_interpretation="RGB",
        bits_allocated=8,
        coordinate_system="PATIENT",
        patient_orientation=("L", "P"),
        study_instance_uid=context.study.StudyInstanceUID,
        series_description="EchoView key pictures, research use",
        **context.new_instance(901, number),
    )
    image.update(context.study)
    image.PatientOrientation = []  # highdicom demands one, but a free-hand probe has none
    image.Laterality = ""
    image.BurnedInAnnotation = "YES"
    return image


def key_objects(
    context: Context, chosen: Sequence[Highlight], evidence: Mapping[str, Dataset]
) -> Dataset:
    images = [evidence[each.clip.id] for each in chosen]
    content = highdicom.ko.KeyObjectSelection(
        codes.DCM.OfInterest, images, description="Best frames and key pictures. Research use."
    )
    references = [each for each in content[0].ContentSequence if "ReferencedSOPSequence" in each]
    for reference, highlight, image in zip(references, chosen, images, strict=True):
        reference.ValueType = "IMAGE"
        if number := frame_number(highlight.index, image):
            reference.ReferencedSOPSequence[0].ReferencedFrameNumber = number
    return highdicom.ko.KeyObjectSelectionDocument(
        images, content, series_description="EchoView best frames", **context.new_instance(902)
    )

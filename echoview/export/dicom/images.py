"""A report's pictures as secondary captures, and the selection of their frames."""

import highdicom
from pydicom import Dataset
from pydicom.sr.codedict import codes

from echoview.export.dicom.context import Context, Series
from echoview.export.dicom.sources import Evidence, Reference, reference_to
from echoview.export.figures import Figure


def capture(context: Context, figure: Figure, number: int) -> Dataset:
    clip = figure.clip
    image = highdicom.sc.SCImage(
        figure.picture,
        photometric_interpretation="RGB",
        bits_allocated=8,
        coordinate_system="PATIENT",
        patient_orientation=("L", "P"),
        study_instance_uid=context.study.StudyInstanceUID,
        **context.new_instance(Series.CAPTURES, number),
    )
    for keyword in ("DateOfSecondaryCapture", "TimeOfSecondaryCapture"):
        image.pop(keyword, None)
    image.PatientOrientation = []  # highdicom demands one, but a free-hand probe has none
    image.ImageLaterality = clip.side  # not the series', which may hold both eyes
    image.ImageComments = figure.title
    image.BurnedInAnnotation = "YES"
    image.LossyImageCompression = "01" if clip.media.lossy else "00"
    if source := context.sources.get(clip.id):
        image.SourceImageSequence = [_item(reference_to(source, figure.index))]
    return image


def key_objects(context: Context, evidence: Evidence) -> Dataset:
    found = (evidence.reference(each.clip, each.index) for each in evidence.captures)
    references = list(filter(None, found))
    by_uid = {image.SOPInstanceUID: image for image in evidence.images}
    images = [by_uid[each.sop_instance_uid] for each in references]
    content = highdicom.ko.KeyObjectSelection(
        codes.DCM.OfInterest, images, description="The report's pictures. Research use."
    )
    items = [each for each in content[0].ContentSequence if "ReferencedSOPSequence" in each]
    for item, reference in zip(items, references, strict=True):
        item.ValueType = "IMAGE"
        item.ReferencedSOPSequence = [_item(reference)]  # highdicom takes no frame number
    return highdicom.ko.KeyObjectSelectionDocument(
        context.evidence(images), content, **context.new_instance(Series.KEY_OBJECTS)
    )


def _item(reference: Reference) -> Dataset:
    item = Dataset()
    item.ReferencedSOPClassUID, item.ReferencedSOPInstanceUID, numbers = reference
    if numbers:
        item.ReferencedFrameNumber = numbers
    return item

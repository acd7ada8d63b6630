"""A study's results as DICOM objects that join the source study."""

import io
import warnings
from collections.abc import Sequence

from pydicom import Dataset

from echoview.export.dicom.context import Context
from echoview.export.dicom.images import capture, key_objects
from echoview.export.dicom.structured import structured_report
from echoview.export.highlights import Highlight
from echoview.review.study import Study


def dicom_files(study: Study, chosen: Sequence[Highlight]) -> dict[str, bytes]:
    if not chosen:
        return {}
    with warnings.catch_warnings(action="ignore"):  # they quote patients' names
        context = Context(study)
        captures = {
            each.clip.id: capture(context, each, number) for number, each in enumerate(chosen, 1)
        }
        # A video cannot be referred to, so its capture stands in for it.
        evidence = captures | context.sources
        objects = {
            "report.sr.dcm": structured_report(context, study, evidence),
            "key-objects.dcm": key_objects(context, chosen, evidence),
        }
        objects |= {
            f"capture-{number:03}.dcm": each for number, each in enumerate(captures.values(), 1)
        }
        return {name: _encoded(dataset) for name, dataset in objects.items()}


def _encoded(dataset: Dataset) -> bytes:
    dataset.SpecificCharacterSet = "ISO_IR 192"
    buffer = io.BytesIO()
    dataset.save_as(buffer, enforce_file_format=True)
    return buffer.getvalue()

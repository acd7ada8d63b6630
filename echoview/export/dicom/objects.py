"""All of one report's DICOM objects, as files."""

import io
import warnings

import highdicom
from pydicom import Dataset, uid

from echoview import __version__
from echoview.export.content import Report
from echoview.export.dicom.context import Context, Series
from echoview.export.dicom.images import capture, key_objects
from echoview.export.dicom.sources import Evidence
from echoview.export.dicom.structured import structured_report
from echoview.export.document import Document
from echoview.review.versions import Version, state_digest


def dicom_files(
    report: Report, version: Version | None, pages: Document, pdf: bytes
) -> tuple[dict[str, bytes], list[str]]:
    """By name; and what in the source files had to be passed over."""
    # A draft's UIDs follow its content, so that an archive never takes a changed one for a repeat.
    seed = version.id if version else state_digest(__version__, report.basis, pages.html)
    with warnings.catch_warnings(action="ignore"):  # they quote patients' names
        context = Context(report, version, seed)
        captures = {
            figure: capture(context, figure, number)
            for number, figure in enumerate(report.figures, 1)
        }
        evidence = Evidence(context.sources, captures)
        objects = {
            "report.pdf.dcm": _encapsulated(context, pdf),
            "report.sr.dcm": structured_report(context, evidence),
        }
        if captures:
            objects["key-objects.dcm"] = key_objects(context, evidence)
        objects |= {f"capture-{each.InstanceNumber:03}.dcm": each for each in captures.values()}
        files = {name: _encoded(context.finished(each)) for name, each in objects.items()}
    return files, context.remarks


def _encapsulated(context: Context, pdf: bytes) -> Dataset:
    """After PS3.3 A.45.1."""
    data = highdicom.SOPClass(
        study_instance_uid=context.study.StudyInstanceUID,
        sop_class_uid=uid.EncapsulatedPDFStorage,
        modality="DOC",
        transfer_syntax_uid=uid.ExplicitVRLittleEndian,
        **context.new_instance(Series.PDF),
    )
    data.ConversionType = "WSD"
    data.AcquisitionDateTime = ""
    data.BurnedInAnnotation = "YES"
    data.DocumentTitle = context.report.title
    data.ConceptNameCodeSequence = [
        highdicom.sr.CodedConcept("18748-4", "LN", "Diagnostic Imaging Report")
    ]
    data.VerificationFlag = "VERIFIED" if context.version else "UNVERIFIED"
    data.MIMETypeOfEncapsulatedDocument = "application/pdf"
    data.EncapsulatedDocument = pdf + b"\0" * (len(pdf) % 2)
    data.EncapsulatedDocumentLength = len(pdf)
    return data


def _encoded(dataset: Dataset) -> bytes:
    buffer = io.BytesIO()
    dataset.save_as(buffer, enforce_file_format=True)
    return buffer.getvalue()

"""Views and measurements as a TID 1500 report.

What no person confirmed has a private code, so that no reader takes it for a finding.
"""

from collections.abc import Iterator, Mapping

from highdicom import sr
from pydicom import Dataset, uid
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from echoview.analysis import Exam
from echoview.echo.views import view_name
from echoview.export.dicom.context import Context, frame_number
from echoview.review.clip import ReviewedClip, Status
from echoview.review.decisions import BORDERS, Measurement
from echoview.review.study import Study

_SCHEME = "99ECHOVIEW"
_DEVICE_UID = uid.generate_uid(entropy_srcs=["EchoView"])
_VIEWS = {
    "PLAX": "399139001",
    "PA_LAX": "443083000",
    "PSAX_AV": "399239005",
    "PSAX_MV": "399036006",
    "PSAX_PM": "399271003",
    "PSAX_APEX": "399306005",  # the parent concept; the level follows as a modifier
    "A4C": "399214001",
    "A5C": "398994001",
    "SC4C": "399310008",
    "A2C": "399232001",
    "A3C": "399339008",
}
_SIDES = {"R": codes.SCT.Right, "L": codes.SCT.Left}
_OPTIC_NERVE = Code("18234004", "SCT", "Optic nerve")


def structured_report(context: Context, study: Study, evidence: Mapping[str, Dataset]) -> Dataset:
    groups = [group for clip in study.clips for group in _groups(clip, evidence.get(clip.id))]
    device = sr.DeviceObserverIdentifyingAttributes(_DEVICE_UID, name="EchoView, research use")
    content = sr.MeasurementReport(
        sr.ObservationContext(observer_device_context=sr.ObserverContext(codes.DCM.Device, device)),
        procedure_reported=Code("16310003", "SCT", "Diagnostic ultrasonography"),
        imaging_measurements=groups,
    )
    return sr.ComprehensiveSR(
        list(evidence.values()),
        content,
        series_description="EchoView results, research use",
        **context.new_instance(903),
    )


def _groups(
    clip: ReviewedClip, image: Dataset | None
) -> Iterator[sr.MeasurementsAndQualitativeEvaluations]:
    def group(
        index: int | None,
        measurements: list[sr.Measurement],
        evaluations: list[sr.QualitativeEvaluation],
    ) -> sr.MeasurementsAndQualitativeEvaluations:
        number = frame_number(index, image) if image and index is not None else None
        return sr.MeasurementsAndQualitativeEvaluations(
            sr.TrackingIdentifier(
                identifier="".join(filter(str.isprintable, clip.media.path.name))
            ),
            finding_sites=[sr.FindingSite(_OPTIC_NERVE, _SIDES.get(clip.side))]
            if clip.exam == Exam.ONSD
            else None,
            measurements=measurements,
            qualitative_evaluations=evaluations,
            source_images=[
                sr.SourceImageForMeasurementGroup(
                    image.SOPClassUID, image.SOPInstanceUID, [number] if number else None
                )
            ]
            if image
            else None,
        )

    yield group(
        clip.best_frame, [], [sr.QualitativeEvaluation(*pair) for pair in _evaluations(clip)]
    )
    for each in clip.measurements.values():
        yield group(each.frame, [_measurement(clip, each)], [])


def _evaluations(clip: ReviewedClip) -> Iterator[tuple[Code, Code]]:
    yield _private("STATUS", "Review status"), _private(clip.status.name, clip.status)
    if clip.view and clip.status == Status.CONFIRMED:
        yield codes.DCM.ImageView, _view(clip.view)
        if clip.view == "PSAX_APEX":
            yield codes.DCM.ImageViewModifier, _private("APEX", "Apical level")
    if result := clip.view_result:
        yield (
            _private("SUGGESTED_VIEW", "View suggested by the model"),
            _view(result.code) if result.accepted else _private("UNSURE", "unsure"),
        )
    if clip.exam == Exam.ONSD and clip.review.plane:
        yield (
            _private("PLANE", "Scan plane"),
            _private(clip.review.plane.upper(), clip.review.plane),
        )


def _measurement(clip: ReviewedClip, measurement: Measurement) -> sr.Measurement:
    name, length = codes.SCT.Length, clip.length(measurement)
    if measurement.is_sheath:
        code, meaning = (
            f"ONSD_{measurement.border.upper()}",
            f"ptic nerve sheath diameter, {BORDERS[measurement.border]}",
        )
        name = (
            _private(code, f"O{meaning}")
            if measurement.confirmed
            else _private(f"P_{code}", f"Proposed o{meaning}")
        )
    if length.mm is None:
        return sr.Measurement(name, round(length.px, 1), Code("{pixels}", "UCUM", "pixels"))
    return sr.Measurement(name, round(length.mm, 1), codes.UCUM.Millimeter)


def _view(code: str) -> Code:
    return (
        Code(_VIEWS[code], "SCT", view_name(code))
        if code in _VIEWS
        else _private(code, view_name(code))
    )


def _private(value: str, meaning: str) -> Code:
    return Code(value, _SCHEME, str(meaning))

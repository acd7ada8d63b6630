"""The words for a clip, a study and an eye, the same in the window and in every export."""

import re
from datetime import datetime

from echoview.analysis import Exam
from echoview.echo.views import view_name
from echoview.review.clip import ReviewedClip, Status, TimeSource
from echoview.review.decisions import BORDERS, SIDES, Measurement
from echoview.review.eyes import Eye, sittings
from echoview.review.study import Patient, Study
from echoview.wording import percent

TREND_COLUMNS = ("Time", "Eye", "Values, mm", "Mean, mm")
_TIME_REMARKS = {
    TimeSource.MODIFIED: " (file's modification time)",
    TimeSource.PERSON: " (time set by hand)",
}


def title(clip: ReviewedClip) -> str:
    if clip.view:
        return view_name(clip.view)
    if clip.exam == Exam.ONSD:
        return SIDES[clip.side] if clip.side else "Optic nerve"
    if clip.exam == Exam.OTHER:
        return "Not echo or ocular"
    return clip.status.capitalize()


def finding(clip: ReviewedClip) -> str:
    """A few words under the title."""
    if clip.exam == Exam.ONSD:
        if sheaths := [each for each in clip.measurements.values() if each.is_sheath]:
            chief = max(sheaths, key=lambda each: (each.confirmed, each.frame == clip.best_frame))
            return value(clip, chief)
        if clip.best_frame is not None:
            return f"best frame {clip.best_frame + 1}"
        return "no measurable frame" if clip.onsd_result or clip.review.unmeasurable else ""
    if clip.status == Status.CONFIRMED:
        return "confirmed"
    if result := clip.view_result:
        lead = "suggested" if result.accepted else f"perhaps {result.code}"
        return f"{lead}, {percent(result.probability)}"
    return ""


def value(clip: ReviewedClip, measurement: Measurement) -> str:
    name = "ONSD " if measurement.is_sheath else ""
    return f"{name}{clip.length(measurement)}{'' if measurement.confirmed else ' (proposed)'}"


def headline(clip: ReviewedClip, index: int) -> str:
    """The line over a frame."""
    if clip.exam == Exam.ONSD:
        return f"{title(clip)}: {_sweep_remark(clip, index)}".removesuffix(": ")
    if clip.status == Status.CONFIRMED:
        return f"{title(clip)}, confirmed"
    if not (result := clip.view_result):
        return title(clip)
    segment = result.segment_at(index)
    guess = f"{view_name(segment.code)} {percent(segment.probability)}"
    return guess if segment.accepted else f"Unsure, perhaps {guess}"


def _sweep_remark(clip: ReviewedClip, index: int) -> str:
    if index == clip.best_frame:
        return "best frame" if clip.review.best_frame is None else "chosen frame"
    if index in (clip.review.key_frames or ()):
        return "key frame"
    if clip.onsd_result and index in clip.onsd_result.candidates:
        return f"candidate {clip.onsd_result.candidates.index(index) + 1}"
    return finding(clip) if clip.best_frame is None else ""


def when(moment: datetime | None, source: TimeSource = TimeSource.METADATA) -> str:
    if not moment:
        return "time unknown"
    if source == TimeSource.DATE_ONLY:
        return moment.date().isoformat()
    return moment.isoformat(" ", "minutes") + _TIME_REMARKS.get(source, "")


def patient_title(patient: Patient, folder_name: str = "") -> str:
    if patient.named:
        return patient.spoken_name or f"Patient {patient.identifier}"
    return f"Folder {folder_name}" if folder_name else "No patient"


def patient_facts(patient: Patient) -> list[str]:
    born = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", patient.birth_date)
    facts = {"ID": patient.identifier, "born": born, "sex": patient.sex}
    return [f"{label} {fact}" for label, fact in facts.items() if fact]


def study_title(study: Study) -> str:
    return patient_title(study.patient, study.folder.name if study.folder else "")


def study_subtitle(study: Study) -> str:
    first = study.earliest
    facts = patient_facts(study.patient) if study.patient.named else ["No patient is named"]
    return " · ".join([*facts, when(study.recorded_at, first.time_source) if first else when(None)])


def eye_name(eye: Eye) -> str:
    return f"{SIDES[eye.side]}, {BORDERS[eye.border]}"


def eye_values(eye: Eye) -> str:
    return ", ".join(f"{each.mm:.1f} {each.plane}".strip() for each in eye.readings)


def trend_row(eye: Eye) -> list[str]:
    mean = f"{eye.mean_mm:.1f}" if eye.side else ""
    return [
        when(eye.recorded_at, eye.readings[0].time_source),
        eye_name(eye),
        eye_values(eye),
        mean,
    ]


def eye_lines(study: Study, reference_mm: float | None) -> list[str]:
    found, lines = sittings(study), []
    for sitting in found:
        if len(found) > 1:
            lines.append(f"At {when(sitting.recorded_at, sitting.readings[0].time_source)}:")
        for eye in sitting.eyes:
            # Values without a side may come from both eyes, so they get no mean.
            pooled = f"; mean {eye.mean_mm:.1f} mm, spread {eye.spread_mm:.1f}" if eye.side else ""
            lines.append(f"{eye_name(eye)}: {eye_values(eye)}{pooled} mm")
        for border, difference in sitting.differences_mm.items():
            lines.append(f"Right minus left, {BORDERS[border]}: {difference:+z.1f} mm")
    if found and reference_mm:
        lines.append(f"This site's reference line: {reference_mm:.1f} mm")
    return lines

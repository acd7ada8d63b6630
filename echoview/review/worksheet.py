"""A study's worksheet. Sheaths are not on it, since they are pooled by eye and by hour."""

from echoview.echo.views import view_name
from echoview.measuring.names import NAMES
from echoview.measuring.readings import Reading
from echoview.measuring.worksheet import Entry, Worksheet, worksheet
from echoview.review.clip import ReviewedClip
from echoview.review.decisions import Measurement
from echoview.review.study import Study


def worksheet_of(study: Study) -> Worksheet:
    entries = (
        Entry(clip.id, key, each, _reading(clip, each), _caution(clip, each))
        for clip in study.clips
        for key, each in clip.review.measurements.items()
        if not each.is_sheath
    )
    details = study.full_details()
    return worksheet(entries, details.height_cm, details.weight_kg)


def _reading(clip: ReviewedClip, measurement: Measurement) -> Reading:
    if measurement.confirmed:
        return clip.reading(measurement)
    return Reading(problem="It is not confirmed. Put it in its place, and press Enter.")


def _caution(clip: ReviewedClip, measurement: Measurement) -> str:
    """A view may be corrected after a name was picked for the one that had been suggested."""
    name, stretch = NAMES.get(measurement.name), clip.stretch_at(measurement.frame)
    view = stretch.code if stretch and stretch.confirmed else clip.review.view
    if name and view and view not in name.views and not clip.mode.is_strip:
        return f"{name.label} was measured in an unusual view for it: {view_name(view)}."
    return ""

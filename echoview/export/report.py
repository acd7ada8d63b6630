"""Everything that is handed over for one study."""

from collections.abc import Collection, Iterable
from pathlib import Path

from echoview.export import page, tables
from echoview.export.chart import chart_image
from echoview.export.dicom import dicom_files
from echoview.export.files import Export, safe_name
from echoview.export.highlights import highlights
from echoview.export.pdf import print_page
from echoview.review.captions import study_title
from echoview.review.eyes import Sitting, sittings, trend
from echoview.review.files import with_files_checked
from echoview.review.study import Study, digest


def report_files(
    study: Study,
    others: Iterable[Study],
    out: Path,
    known_views: Collection[str],
    reference_mm: float | None,
) -> Export:
    """Of `others`, the same patient's give the ONSD over time."""
    study = with_files_checked(study)
    chosen, over_time = highlights(study, known_views), _over_time(study, others)
    shown = chosen[: page.MOST_PICTURES]
    html = page.page(study, shown, over_time, known_views, reference_mm)
    charts = [chart_image(over_time, reference_mm, page.CHART_SIZE)] if over_time else []
    files = {
        "report.pdf": print_page(html, page.WIDTH, [*(each.picture for each in shown), *charts]),
        "clips.csv": tables.clips_csv(study),
        "measurements.csv": tables.measurements_csv(study),
        "results.json": tables.results_json(study),
    } | dicom_files(study, chosen)
    folder = out / f"{safe_name(study_title(study))}-{_lasting_key(study)[:8]}"
    return Export(
        {folder / name: content for name, content in files.items()},
        [f"{clip.error} The report has no picture from it." for clip in study.clips if clip.error],
    )


def _over_time(study: Study, others: Iterable[Study]) -> list[Sitting]:
    """Up to this study's last value. One sitting alone is no trend."""
    if not (own := sittings(study)):
        return []
    same_patient = (
        other
        for other in others
        if other.id != study.id and study.patient.id and other.patient.id == study.patient.id
    )
    found = [
        each for each in trend([study, *same_patient]) if each.recorded_at <= own[-1].recorded_at
    ]
    return found if len(found) > 1 else []


def _lasting_key(study: Study) -> str:
    """The same at each export, also for a study that `echoview report` never stored."""
    patient = study.patient
    if any(clip.media.identity and clip.media.identity.study_uid for clip in study.clips):
        return digest(patient.name, patient.identifier, patient.birth_date, study.uid, "")
    first = min((clip.fingerprint for clip in study.clips), default="")
    return digest(str(study.folder and study.folder.resolve()), first)

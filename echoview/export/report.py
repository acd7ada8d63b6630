"""Everything that is handed over for one study."""

from collections.abc import Collection
from pathlib import Path

from echoview.export import page, tables
from echoview.export.dicom import dicom_files
from echoview.export.files import safe_name
from echoview.export.highlights import highlights
from echoview.export.pdf import print_page
from echoview.review.study import Study


def report_files(
    study: Study, out: Path, known_views: Collection[str], reference_mm: float | None
) -> dict[Path, bytes]:
    chosen = highlights(study, known_views)
    shown = chosen[: page.MOST_PICTURES]
    html = page.page(study, shown, known_views, reference_mm)
    files = {
        "report.pdf": print_page(html, page.WIDTH, [each.picture for each in shown]),
        "clips.csv": tables.clips_csv(study),
        "measurements.csv": tables.measurements_csv(study),
        "results.json": tables.results_json(study),
    }
    folder = out / f"{safe_name(study.title)}-{study.owner.key[:8]}"
    return {
        folder / name: content for name, content in (files | dicom_files(study, chosen)).items()
    }

"""The report's one page, as the HTML that Qt lays out. All outside text is escaped."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from html import escape
from textwrap import shorten

from echoview import __version__
from echoview.analysis import Exam
from echoview.echo.views import view_name
from echoview.export.highlights import Highlight
from echoview.review import captions
from echoview.review.clip import ReviewedClip, Status
from echoview.review.decisions import BORDERS
from echoview.review.eyes import Sitting
from echoview.review.protocol import checklist
from echoview.review.study import Study
from echoview.wording import NOTICE, percent

WIDTH = 720
CHART_SIZE = (WIDTH - 10, 170)
MOST_PICTURES = 6
_MOST_ROWS = 10
_TABLE = '<table width="100%" cellspacing="0" cellpadding="2">'


def page(
    study: Study,
    pictures: Sequence[Highlight],
    trend: Sequence[Sitting],
    known_views: Collection[str],
    reference_mm: float | None,
) -> str:
    """Picture n is the resource named `picture:n`, and the trend's chart follows the last."""
    statuses = Counter(clip.status for clip in study.clips)
    counts = ", ".join(
        f"{statuses[status]} {status}" for status in reversed(Status) if statuses[status]
    )
    simulated = " <b>Holds simulated clips.</b>" * any(clip.media.simulated for clip in study.clips)
    models = sorted(
        {model for clip in study.clips if clip.analysis for model in clip.analysis.models}
    )
    sections = [
        f"<h1>{escape(captions.study_title(study)[:200])}</h1>"
        f"<p>{escape(captions.study_subtitle(study)[:200])}<br>Clips: {counts}.{simulated}</p>",
        _unread(study),
        _checklist(study, known_views),
        _section(
            "Optic nerve sheath diameter, confirmed values",
            "<br>".join(map(escape, captions.eye_lines(study, reference_mm))),
        ),
        _section("Optic nerve sheath diameter over time", _trend(study, trend, len(pictures))),
        _section("Key pictures", _gallery(pictures)),
        _section(
            "Measurements",
            _table(("Clip", "Finding", "Frame", "Value", "State"), _measurements(study)),
        ),
        _section(
            "Decisions", _table(("Clip", "The model", "The person", "Note"), _decisions(study))
        ),
        f"<p><br><small><b>{NOTICE}</b><br>EchoView {__version__}, "
        f"{datetime.now():%Y-%m-%d %H:%M}. Models: "
        f"{escape(', '.join(models)) or 'none'}.</small></p>",
    ]
    return "".join(sections)


def _section(title: str, body: str) -> str:
    return f"<h3>{title}</h3>{body}" if body else ""


def _unread(study: Study) -> str:
    names = [_name(clip) for clip in study.clips if clip.error]
    if not names:
        return ""
    shown = ", ".join(names[:_MOST_ROWS]) + " and more" * (len(names) > _MOST_ROWS)
    return (
        "<p><b>No picture is shown from files that are missing, changed or unreadable:</b> "
        f"{escape(shown)}.</p>"
    )


def _trend(study: Study, trend: Sequence[Sitting], picture: int) -> str:
    if not trend:
        return ""
    rows = [
        [*captions.trend_row(eye), "this study" * (sitting.study_id == study.id)]
        for sitting in trend
        for eye in sitting.eyes
    ]
    width, height = CHART_SIZE
    return f'<p><img src="picture:{picture}" width="{width}" height="{height}"></p>' + _table(
        (*captions.TREND_COLUMNS, ""), rows, most=len(rows)
    )


def _checklist(study: Study, known_views: Collection[str]) -> str:
    if not any(clip.exam == Exam.ECHO for clip in study.clips):
        return ""
    cells = []
    for check in checklist(study, known_views):
        state = (
            f"<b>{check.coverage}</b>"
            if check.best
            else f'<font color="#666">{check.coverage}</font>'
        )
        cells.append(f"{view_name(check.code)}: {state}")
    return _section("Views", _grid(cells))


def _gallery(pictures: Sequence[Highlight]) -> str:
    cells = []
    for number, each in enumerate(pictures):
        height, width = each.picture.shape[:2]
        zoom = min((WIDTH / 3 - 8) / width, 180 / height)
        image = (
            f'<img src="picture:{number}" width="{width * zoom:.0f}" height="{height * zoom:.0f}">'
        )
        cells.append(
            f"{image}<br><small>{escape(captions.title(each.clip))}, {each.clip.status}<br>"
            f"{escape(_name(each.clip))}</small>"
        )
    return _grid(cells) if cells else ""


def _grid(cells: Sequence[str]) -> str:
    padded = [f'<td width="33%">{cell}</td>' for cell in (*cells, *[""] * (-len(cells) % 3))]
    return (
        _TABLE
        + "".join(f"<tr>{''.join(padded[at : at + 3])}</tr>" for at in range(0, len(padded), 3))
        + "</table>"
    )


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], most: int = _MOST_ROWS) -> str:
    def line(cells: Iterable[str], style: str = "") -> str:
        return f"<tr{style}>" + "".join(f"<td>{escape(cell)}</td>" for cell in cells) + "</tr>"

    body = line(header, ' bgcolor="#e6e9ed"') + "".join(map(line, rows[:most]))
    more = f"<small>{len(rows) - most} more are in the CSV files.</small>" * (len(rows) > most)
    return f"{_TABLE}{body}</table>{more}" if rows else ""


def _measurements(study: Study) -> list[list[str]]:
    found = [(clip, each) for clip in study.clips for each in clip.measurements.values()]
    rows = []
    for clip, each in sorted(found, key=lambda pair: not pair[1].confirmed):
        finding = filter(
            None,
            [
                captions.title(clip),
                clip.review.plane,
                f"ONSD {BORDERS[each.border]}" if each.is_sheath else "distance",
            ],
        )
        rows.append(
            [
                _name(clip),
                ", ".join(finding),
                str(each.frame + 1),
                str(clip.length(each)),
                "confirmed" if each.confirmed else "proposed only",
            ]
        )
    return rows


def _decisions(study: Study) -> list[list[str]]:
    def interest(clip: ReviewedClip) -> tuple[bool, bool, bool]:
        corrected = clip.view_result is not None and clip.review.view not in (
            "",
            clip.view_result.code,
        )
        return corrected, bool(clip.review.note), clip.status == Status.CONFIRMED

    return [
        [
            _name(clip),
            _suggestion(clip),
            _decision(clip),
            shorten(clip.review.note[:400], 120, placeholder="…"),
        ]
        for clip in sorted(study.clips, key=interest, reverse=True)
    ]


def _suggestion(clip: ReviewedClip) -> str:
    if not clip.analysis:
        return clip.status
    if view := clip.analysis.view:
        return (
            f"{'' if view.accepted else 'unsure, perhaps '}{view_name(view.code)} "
            f"{percent(view.probability)}"
        )
    if onsd := clip.analysis.onsd:
        return f"best frame {onsd.best_frame + 1}" if onsd.usable else "no measurable frame"
    return "not echo or ocular"


def _decision(clip: ReviewedClip) -> str:
    if clip.status != Status.CONFIRMED:
        return "not confirmed"
    return (
        f"{captions.title(clip)}, {captions.finding(clip)}"
        if clip.exam == Exam.ONSD
        else captions.title(clip)
    )


def _name(clip: ReviewedClip) -> str:
    name = clip.media.path.name
    return name if len(name) <= 32 else f"{name[:14]}…{name[-16:]}"

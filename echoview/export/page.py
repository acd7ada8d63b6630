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
from echoview.review.decisions import BORDERS
from echoview.review.eyes import summary_lines
from echoview.review.item import Item, Status, percent
from echoview.review.protocol import checklist
from echoview.review.study import Study
from echoview.wording import NOTICE

WIDTH = 720
MOST_PICTURES = 6
_MOST_ROWS = 10
_TABLE = '<table width="100%" cellspacing="0" cellpadding="2">'


def page(
    study: Study,
    pictures: Sequence[Highlight],
    known_views: Collection[str],
    reference_mm: float | None,
) -> str:
    """Picture n is the resource named `picture:n`."""
    statuses = Counter(item.status for item in study.items)
    counts = ", ".join(
        f"{statuses[status]} {status}" for status in reversed(Status) if statuses[status]
    )
    simulated = " <b>Holds simulated clips.</b>" * any(item.clip.simulated for item in study.items)
    models = sorted(
        {model for item in study.items if item.analysis for model in item.analysis.models}
    )
    sections = [
        f"<h1>{escape(study.title[:200])}</h1><p>{escape(study.subtitle[:200])}<br>Clips: "
        f"{counts}.{simulated}</p>",
        _checklist(study, known_views),
        _section(
            "Optic nerve sheath diameter, confirmed values",
            "<br>".join(map(escape, summary_lines(study, reference_mm))),
        ),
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


def _checklist(study: Study, known_views: Collection[str]) -> str:
    if not any(item.exam == Exam.ECHO for item in study.items):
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
            f"{image}<br><small>{escape(each.item.title)}, {each.item.status}<br>"
            f"{escape(_name(each.item))}</small>"
        )
    return _grid(cells) if cells else ""


def _grid(cells: Sequence[str]) -> str:
    padded = [f'<td width="33%">{cell}</td>' for cell in (*cells, *[""] * (-len(cells) % 3))]
    return (
        _TABLE
        + "".join(f"<tr>{''.join(padded[at : at + 3])}</tr>" for at in range(0, len(padded), 3))
        + "</table>"
    )


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def line(cells: Iterable[str], style: str = "") -> str:
        return f"<tr{style}>" + "".join(f"<td>{escape(cell)}</td>" for cell in cells) + "</tr>"

    body = line(header, ' bgcolor="#e6e9ed"') + "".join(map(line, rows[:_MOST_ROWS]))
    more = f"<small>{len(rows) - _MOST_ROWS} more are in the CSV files.</small>" * (
        len(rows) > _MOST_ROWS
    )
    return f"{_TABLE}{body}</table>{more}" if rows else ""


def _measurements(study: Study) -> list[list[str]]:
    found = [(item, each) for item in study.items for each in item.measurements.values()]
    rows = []
    for item, each in sorted(found, key=lambda pair: not pair[1].confirmed):
        finding = filter(
            None,
            [
                item.title,
                item.review.plane,
                f"ONSD {BORDERS[each.border]}" if each.kind == "onsd" else "distance",
            ],
        )
        rows.append(
            [
                _name(item),
                ", ".join(finding),
                str(each.frame + 1),
                str(item.length(each)),
                "confirmed" if each.confirmed else "proposed only",
            ]
        )
    return rows


def _decisions(study: Study) -> list[list[str]]:
    def interest(item: Item) -> tuple[bool, bool, bool]:
        corrected = item.view_result is not None and item.review.view not in (
            "",
            item.view_result.code,
        )
        return corrected, bool(item.review.note), item.status == Status.CONFIRMED

    return [
        [
            _name(item),
            _suggestion(item),
            _decision(item),
            shorten(item.review.note[:400], 120, placeholder="…"),
        ]
        for item in sorted(study.items, key=interest, reverse=True)
    ]


def _suggestion(item: Item) -> str:
    if not item.analysis:
        return item.status
    if view := item.analysis.view:
        return (
            f"{'' if view.accepted else 'unsure, perhaps '}{view_name(view.code)} "
            f"{percent(view.probability)}"
        )
    if onsd := item.analysis.onsd:
        return f"best frame {onsd.best_frame + 1}" if onsd.usable else "no measurable frame"
    return "not echo or ocular"


def _decision(item: Item) -> str:
    if item.status != Status.CONFIRMED:
        return "not confirmed"
    return f"{item.title}, {item.finding}" if item.exam == Exam.ONSD else item.title


def _name(item: Item) -> str:
    name = item.clip.path.name
    return name if len(name) <= 32 else f"{name[:14]}…{name[-16:]}"

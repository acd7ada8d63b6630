"""The line of text over a frame, in the window and in exported pictures."""

from echoview.analysis import Exam
from echoview.echo.views import view_name
from echoview.review.item import Item, Status, percent


def headline(item: Item, index: int) -> str:
    if item.exam == Exam.ONSD:
        return f"{item.title}: {_sweep_remark(item, index)}".removesuffix(": ")
    if item.status == Status.CONFIRMED:
        return f"{item.title}, confirmed"
    if not (result := item.view_result):
        return item.title
    segment = result.segment_at(index)
    guess = f"{view_name(segment.code)} {percent(segment.probability)}"
    return guess if segment.accepted else f"Unsure, perhaps {guess}"


def _sweep_remark(item: Item, index: int) -> str:
    if index == item.best_frame:
        return "best frame" if item.review.best_frame is None else "chosen frame"
    if index in (item.review.key_frames or ()):
        return "key frame"
    if item.onsd_result and index in item.onsd_result.candidates:
        return f"candidate {item.onsd_result.candidates.index(index) + 1}"
    return item.finding if item.best_frame is None else ""

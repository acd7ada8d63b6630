"""The calipers on the frame in view: which end is held, and what a gesture makes of them."""

import math
from enum import Enum

from PySide6.QtCore import QObject, Signal

from echoview.arrays import Point
from echoview.review.decisions import SHEATH, Measurement

_SHORTEST_PX = 2


class Tool(Enum):
    DISTANCE = "Drag to measure a distance, or press Enter and use Alt+arrows. Esc cancels."
    SHEATH = "Drag across the sheath, 3 mm behind the globe, or press Enter. Esc cancels."
    SCALE = "Drag along the depth ruler, then type that length. Esc cancels."


class CaliperEditor(QObject):
    drawn = Signal(object, object)  # Tool, Measurement
    moved = Signal(str, object)  # key, Measurement
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.tool: Tool | None = None
        self.draft: Measurement | None = None  # what is being drawn or dragged
        self.held: tuple[str, int] | None = None  # the selected measurement's key, and its point
        self._saved: dict[str, Measurement] = {}
        self._frame, self._size = 0, (1, 1)

    @property
    def visible(self) -> dict[str, Measurement]:
        key = self.held[0] if self.held and not self.tool else ""
        return self._saved | ({key: self.draft} if self.draft else {})

    def show(self, measurements: dict[str, Measurement], frame: int, size: tuple[int, int]) -> None:
        self._saved = {key: each for key, each in measurements.items() if each.frame == frame}
        if frame != self._frame:
            self.draft = None
        self._frame, self._size = frame, size
        if not self.held or self.held[0] not in self._saved:
            self.held = next(iter(self._ends()), None)

    def arm(self, tool: Tool | None) -> None:
        self.tool, self.draft = tool, None
        self.changed.emit()

    def press(self, point: Point, reach_px: float) -> bool:
        """False when the press is not for the calipers."""
        if self.tool:
            start = self._inside(point)
            self.draft = self.draft or Measurement(
                self._frame, (start, start), SHEATH if self.tool == Tool.SHEATH else ""
            )
        elif near := self.end_near(point, reach_px):
            self.held, self.draft = near, self._saved[near[0]]
        self.changed.emit()
        return self.draft is not None

    def end_near(self, point: Point, reach_px: float) -> tuple[str, int] | None:
        gaps = {end: math.dist(point, self._saved[end[0]].points[end[1]]) for end in self._ends()}
        return min(
            (end for end in gaps if gaps[end] <= reach_px), key=gaps.__getitem__, default=None
        )

    def drag(self, point: Point) -> None:
        if self.draft:
            self.draft = self.draft.with_point(
                1 if self.tool or not self.held else self.held[1], self._inside(point)
            )
            self.changed.emit()

    def release(self) -> None:
        """A click without a drag leaves a new line open for a second click."""
        draft, tool = self.draft, self.tool
        if draft and tool and math.dist(draft.start, draft.end) >= _SHORTEST_PX:
            self.arm(None)
            self.drawn.emit(tool, draft)
        elif draft and not tool and self.held:
            self.arm(None)
            if draft != self._saved.get(self.held[0]):
                self.moved.emit(self.held[0], draft)

    def place(self) -> None:
        """A line to start from, for those without a mouse."""
        width, height = self._size
        self.press((width * 0.45, height * 0.6), 0)
        self.drag((width * 0.55, height * 0.6))
        self.release()

    def nudge(self, across: int, down: int) -> None:
        if self.held:
            key, end = self.held
            x, y = self._saved[key].points[end]
            self.moved.emit(
                key, self._saved[key].with_point(end, self._inside((x + across, y + down)))
            )

    def hold_next(self) -> None:
        if self.held:
            ends = self._ends()
            self.held = ends[(ends.index(self.held) + 1) % len(ends)]
            self.changed.emit()

    def _ends(self) -> list[tuple[str, int]]:
        return [(key, end) for key, each in self._saved.items() for end in range(len(each.points))]

    def _inside(self, point: Point) -> Point:
        x, y = (
            round(min(max(at, 0), side - 1), 2) for at, side in zip(point, self._size, strict=True)
        )
        return x, y

"""Sets a clip's scale from a line drawn along its depth ruler."""

import math
import re
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from echoview.gui.state.session import Session
from echoview.gui.widgets import Choice, column, dialog_buttons, label, message, row
from echoview.onsd.calipers import TYPICAL_GLOBE_MM
from echoview.review.clip import ReviewedClip
from echoview.review.decisions import Measurement

_MM_IN = {"mm": 1, "cm": 10}
_LENGTH = re.compile(r"\s*([0-9]*[.,]?[0-9]+)\s*(mm|cm)?\s*", re.IGNORECASE)
_LEAST_MM, _MOST_MM = 0.1, 1000


class ScaleDialog(QDialog):
    def __init__(
        self, session: Session, clip: ReviewedClip, line: Measurement, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Set the scale")
        self._session, self._clip = session, clip
        (x0, y0), (x1, y1) = line.start, line.end
        self._line_px = math.hypot(x1 - x0, (y1 - y0) * clip.media.pixel_aspect)
        self._alike = [
            other for other in (session.study.clips if session.study else ()) if _alike(clip, other)
        ]
        self.length = QLineEdit()
        self.length.setAccessibleName("The line's length")
        self.unit = Choice({unit: unit for unit in _MM_IN}, lambda _: self._show_effect())
        self.effect = label(role="muted", wrap=True)
        self.with_others = QCheckBox(_others_text(self._alike))
        caution = label("Only if their depth and zoom were the same.", "muted")
        buttons = dialog_buttons(self, "Set the scale")
        parts = (label("How long is that line?"), row(self.length, self.unit), self.effect)
        self.setLayout(column(*parts, self.with_others, caution, buttons, margin=14))
        for widget in (self.with_others, caution):
            widget.setVisible(bool(self._alike))
        self.setMinimumWidth(400)
        self.length.textChanged.connect(self._show_effect)
        self._show_effect()

    def accept(self) -> None:
        if not (scale := self._mm_per_px()):
            self.length.setFocus()
            return
        clips = [self._clip, *(self._alike if self.with_others.isChecked() else ())]

        def apply() -> None:
            ids = (clip.id for clip in clips)
            self._session.decide(lambda review: replace(review, mm_per_px=scale), *ids)
            QDialog.accept(self)

        for clip in clips:
            if (found := clip.onsd_result) and not found.scale_is_possible(scale):
                where = "" if clip is self._clip else f" in {clip.media.path.name}"
                question = (
                    f"That makes the globe{where} {found.globe_mm(scale):.1f} mm across, and an "
                    f"eye is about {TYPICAL_GLOBE_MM:.0f} mm. Check the length and its unit."
                )
                message(self, question, verb="Set it anyway", then=apply)
                return
        apply()

    def _mm_per_px(self) -> float | None:
        if not (typed := _LENGTH.fullmatch(self.length.text())):
            return None
        unit = (typed[2] or self.unit.currentData()).lower()
        length_mm = float(typed[1].replace(",", ".")) * _MM_IN[unit]
        return length_mm / self._line_px if _LEAST_MM <= length_mm <= _MOST_MM else None

    def _show_effect(self) -> None:
        if (typed := _LENGTH.fullmatch(self.length.text())) and typed[2]:
            self.unit.show_value(typed[2].lower())
        if not (scale := self._mm_per_px()):
            self.effect.setText(f"Type a length from {_LEAST_MM} mm to {_MOST_MM // 10} cm.")
            return
        globe_mm = self._clip.onsd_result and self._clip.onsd_result.globe_mm(scale)
        globe = f" The globe is then {globe_mm:.0f} mm across." if globe_mm else ""
        self.effect.setText(f"{scale:.4f} mm a pixel.{globe}")


def _alike(clip: ReviewedClip, other: ReviewedClip) -> bool:
    """A file's own scale is never overridden, and a strip has another kind."""
    mine, theirs = (
        (each.width, each.height, each.pixel_aspect) for each in (clip.media, other.media)
    )
    free = not other.media.regions and not other.media.mode.is_strip
    return other.id != clip.id and mine == theirs and free


def _others_text(clips: list[ReviewedClip]) -> str:
    others = "other clip" if len(clips) == 1 else f"{len(clips)} other clips"
    scaled = sum(bool(clip.review.mm_per_px) for clip in clips)
    replacing = f" ({scaled} already set)" if scaled else ""
    return f"&Also for the study's {others} of this size{replacing}"

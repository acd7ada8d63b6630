"""An update as JSON. Keys may be added, never removed."""

from dataclasses import asdict
from typing import Any

from echoview.live.guide import Update


def record(update: Update, began_s: float) -> dict[str, Any]:
    view, best = update.view and asdict(update.view), update.best
    return {
        "frame": update.frame.index,
        "time_s": round(update.frame.time_s - began_s, 3),
        "age_ms": round(1000 * update.frame.age_s),
        "delay_s": round(update.frame.delay_s, 3),
        "exam": update.exam.value,
        "mode": update.mode.value,
        "view": view and {key: view[key] for key in view if key not in ("start", "stop")},
        "seen": list(update.held),
        "score": None if update.score is None else round(update.score, 4),
        "best_frame": best and best.frame.index,
        "best_score": best and round(best.score, 4),
        "usable": best and best.usable,
    }

"""Which folder a clip belongs in, and the table's cells that say why."""

import re

from echoview.analysis import Exam
from echoview.review.clip import ReviewedClip, Status

UNSURE, SEVERAL, EYES, NEITHER = "unsure", "several-views", "ONSD", "not-echo-or-ocular"
ANSWER_COLUMNS = (
    *("decided_by", "mode", "frames"),
    *("model_exam", "model_view", "model_probability", "model_accepted"),
    *("person_exam", "person_view", "corrected", "views"),
)


def folder_of(clip: ReviewedClip) -> str:
    """A person's decision wins, since the clip's own properties put it first."""
    if clip.mode.is_strip:
        return clip.mode.value
    if clip.status == Status.UNSURE or not clip.exam:
        return UNSURE
    if clip.exam != Exam.ECHO:
        return EYES if clip.exam == Exam.ONSD else NEITHER
    if len(clip.views) > 1:
        return SEVERAL
    # A site's own model may give its classes any name.
    return re.sub(r"\W", "_", clip.view)[:64] if clip.view else UNSURE


def answers_of(clip: ReviewedClip) -> list[object]:
    """The model's exam is its own guess, and not the kind that a person then asked it for."""
    unprompted = clip.answers.get("auto")
    analysis = unprompted.analysis if unprompted else clip.analysis
    guess = clip.view_result or (analysis.view if analysis else None)
    guess = None if clip.media.mode.is_strip else guess
    decided = clip.status == Status.CONFIRMED or bool(clip.review.exam and clip.exam != Exam.ECHO)
    exam, view = (clip.exam, clip.view) if decided else (None, None)
    differs = (unprompted and exam != unprompted.analysis.exam) or (guess and view != guess.code)
    return [
        "person" if decided else "model",
        clip.mode.value,
        clip.media.frame_count,
        unprompted and unprompted.analysis.exam.value,
        guess and guess.code,
        guess and round(guess.probability, 4),
        guess and guess.accepted,
        exam and exam.value,
        view,
        bool(differs) if decided and (unprompted or guess) else None,
        " ".join(clip.views),
    ]

"""What kind of scan a clip is: a heart, an eye, or neither."""

from enum import StrEnum

from echoview.echo.classifier import Classifier
from echoview.media.clip import Clip
from echoview.media.field import ScanField
from echoview.runtime.feed import unwatched
from echoview.runtime.interface import Model


class Exam(StrEnum):
    ECHO = "echo"
    ONSD = "onsd"
    OTHER = "other"


def recognise(model: Model, clip: Clip, field: ScanField) -> tuple[Exam, bool]:
    """The kind of exam, and whether the model is sure of it.

    Nothing is called an eye on a weak guess. Any other doubt goes on as echo, since the view
    model can still answer "other" or "unsure".
    """
    if not field.found:
        return Exam.OTHER, True
    gate = Classifier(model)
    shares = gate.head.fuse(gate.clip_logits(clip, field, unwatched))[0]
    likeliest, thresholds = Exam(gate.classes[shares.argmax()]), model.bundle.card.thresholds
    if shares.max() >= thresholds.get(f"accept_{likeliest}", thresholds["accept"]):
        return likeliest, True
    return Exam.OTHER if likeliest == Exam.ONSD else Exam.ECHO, False

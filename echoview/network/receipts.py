"""What became of an object that was to be sent."""

from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    WAITING = "waiting"  # not sent, and may go another time
    ACCEPTED = "accepted"
    REFUSED = "refused"  # the same request would fail again
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True)
class Receipt:
    state: str = State.WAITING
    reason: str = ""  # of an accepted object, the node's warning

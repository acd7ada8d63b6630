"""Statements that the window and every export make in the same words."""

NOTICE = (
    "For research use, not a medical device. The shipped models were trained on simulation, "
    "and can be wrong: check every suggestion."
)

"""Windows' shells leave `*.dcm` for the program to expand."""

import glob

_TAKE_TEXT = ("--search",)


def expanded(arguments: list[str]) -> list[str]:
    """A pattern that matches nothing stays, so that the command names it."""
    words = []
    for before, word in zip(["", *arguments], arguments, strict=False):
        may_be_path = not word.startswith("-") and before not in _TAKE_TEXT
        is_pattern = may_be_path and ("*" in word or "?" in word)
        # A bracket is part of a name there, as in "Study [2]".
        matches = sorted(glob.glob(word.replace("[", "[[]"))) if is_pattern else []
        words += matches or [word]
    return words

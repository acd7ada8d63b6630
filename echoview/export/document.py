"""A report's pages before they are laid out. A version keeps them, for its preview and printing."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

_TEXT, _PICTURE = "pages/text.json", "pages/picture-"


@dataclass(frozen=True)
class Document:
    html: str  # picture n is the resource `picture:n`
    title: str  # this and the next three are plain text, for every page
    patient: str
    particulars: str
    status: str
    draft: bool
    pictures: tuple[bytes, ...] = ()  # JPEG or PNG

    def files(self) -> dict[str, bytes]:
        text = {name: value for name, value in vars(self).items() if name != "pictures"}
        pictures = {f"{_PICTURE}{at:04}": each for at, each in enumerate(self.pictures)}
        return {_TEXT: json.dumps(text).encode(), **pictures}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> "Document":
        pictures = (files[name] for name in sorted(files) if name.startswith(_PICTURE))
        return cls(**json.loads(files[_TEXT]), pictures=tuple(pictures))

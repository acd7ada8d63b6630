"""What a sort will do with each clip. Nothing is written yet, so a person can still draw masks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from echoview.archive.pseudonyms import Alias, Pseudonyms
from echoview.errors import MediaError
from echoview.media.masking import ScanMask
from echoview.review.clip import ReviewedClip
from echoview.review.masks import mask_of
from echoview.review.study import Study


@dataclass(frozen=True)
class Entry:
    study: Study
    clip: ReviewedClip
    alias: Alias | None = None  # this and the mask, only for a de-identified copy
    mask: ScanMask | None = None
    error: str | None = None  # why there is no copy. It names the source

    @property
    def doubt(self) -> str | None:
        """Why it is held back."""
        return self.mask.doubt if self.mask else None


def plan(studies: Sequence[Study], pseudonyms: Pseudonyms | None) -> Iterator[Entry]:
    """With pseudonyms the copies are de-identified, and each entry costs a few decoded frames."""
    for study in studies:
        aliases = pseudonyms.of(study) if pseudonyms and study.clips else {}
        for clip in study.clips:
            entry = Entry(study, clip, aliases.get(clip.id), error=clip.error)
            yield _masked(entry) if entry.alias and not entry.error else entry


def _masked(entry: Entry) -> Entry:
    media = entry.clip.media
    if not media.ultrasound:  # a CT's face, or a form's text, is no matter for a mask
        return replace(entry, error=f"{media.path.name}: only ultrasound can be de-identified.")
    try:
        return replace(entry, mask=mask_of(entry.clip))
    except MediaError as error:
        return replace(entry, error=str(error))

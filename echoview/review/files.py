"""Whether a study's files are still the ones that were reviewed. This reads the disk."""

from dataclasses import replace

from echoview.errors import MediaError
from echoview.review.clip import ReviewedClip
from echoview.review.study import Study


def file_fault(clip: ReviewedClip) -> MediaError | None:
    try:
        clip.media.source.verify()
    except MediaError as error:
        return error
    return None


def with_files_checked(study: Study) -> Study:
    """A clip whose file is missing or changed gets that as its error."""
    checked = ((clip, file_fault(clip)) for clip in study.clips)
    clips = (replace(clip, error=str(fault)) if fault else clip for clip, fault in checked)
    return replace(study, clips=tuple(clips))

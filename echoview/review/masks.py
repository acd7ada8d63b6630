"""What a de-identified copy of a clip keeps."""

from echoview.media.masking import ScanMask, find_mask
from echoview.review.clip import ReviewedClip


def mask_of(clip: ReviewedClip) -> ScanMask:
    """A person's outline wins. Finding one decodes frames."""
    outlines = clip.review.mask_outlines
    return ScanMask.drawn(outlines) if outlines else find_mask(clip.media)

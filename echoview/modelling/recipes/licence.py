"""What a card says of its weights' licence."""

LICENCE = (
    "Our own part is under the MIT licence. The weights start from timm's, which timm publishes "
    "under Apache-2.0 with this caveat: they learnt from ImageNet, which was released for "
    "non-commercial research, and it is unsettled whether that binds weights. Assume that it "
    "does, and take legal advice before commercial use."
)

"""No name survives the mask unannounced, whatever bar it is written on."""

import pickle
from functools import cache

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from echoview import open_clip
from echoview.media.masking import ScanMask, find_mask
from echoview.media.writing import encode_picture, write_video
from echoview.modelling.simulate.study import write_study
from tests.support import heart_frames

NAME = "MÜLLER-OKAFOR, Annabel   ID 00417736   1961-05-07   St Mary's Hospital"
STYLES = ("none", "flat", "white", "fading", "noisy", "striped", "box", "bottom", "side", "framed")


@cache
def linear_scan():
    speckle = cv2.GaussianBlur(np.random.default_rng(0).rayleigh(70, (300, 360)), (0, 0), 1, 0.6)
    return np.dstack([speckle.clip(0, 255).astype(np.uint8)] * 3)


def screen(scan, style, rng):
    """An 800 x 600 screen, with where its writing is and where its scan is bright."""
    size, lines, gap = int(rng.integers(11, 25)), int(rng.integers(1, 4)), int(rng.integers(0, 14))
    bar, step = lines * (size + 4) + 6, size + 4
    picture = np.full((600, 800, 3), rng.choice([0, 0, 30]) * (style == "framed"), float)
    top = 600 - bar if style == "bottom" else 0
    place = np.s_[top : top + bar, : 430 if style == "box" else 800]
    if style == "side":
        place, lines = np.s_[:, : 150 - gap], 14
    colour = np.full(3, 240) if style == "white" else rng.integers(10, 200, 3)
    rows, columns = np.indices(picture[place].shape[:2])[..., None]
    picture[place] = {
        "none": 0,
        "fading": colour * (1 - 0.5 * rows / bar) * (1 - columns / 1600),
        "noisy": colour + rng.normal(0, 6, rows.shape),
        "striped": colour + 25 * (rows // 2 % 2),
    }.get(style, colour)
    shown = np.s_[(0 if style == "bottom" else bar + gap) : (top - gap if top else 590), 150:740]
    picture[shown] = cv2.resize(scan, picture[shown].shape[1::-1])
    bright = np.zeros((600, 800), bool)
    bright[shown] = cv2.medianBlur(picture[shown][..., 1].astype(np.uint8), 9) > 50

    letters, font = Image.new("L", (800, 600)), ImageFont.load_default(size)
    for line in range(lines):
        spot, bold = (6, top + 2 + line * step), int(size > 18 and lines < 3)
        ImageDraw.Draw(letters).text(spot, NAME[line * 3 :], 255, font, stroke_width=bold)
    ink = np.zeros((600, 800, 1))
    ink[place] = np.asarray(letters)[place][..., None] / 255
    dark = style != "none" and colour @ [0.3, 0.6, 0.1] > 130
    picture += ink * ((10 if dark else rng.choice([200, 255])) - picture)
    return picture.clip(0, 255).astype(np.uint8), ink[..., 0] > 0.3, bright


def masked(folder, picture, quality=None):
    suffix = ".jpg" if quality else ".png"
    (folder / "a").write_bytes(encode_picture(picture, suffix, jpeg_quality=quality or 0))
    return find_mask(open_clip(folder / "a"))


@pytest.mark.parametrize("style", STYLES)
def test_a_name_on_a_bar_goes_and_the_scan_stays(tmp_path, style):
    rng = np.random.default_rng(STYLES.index(style))
    for scan, quality in ((heart_frames("A4C")[0], 60), (linear_scan(), None), (linear_scan(), 80)):
        picture, writing, bright = screen(scan, style, rng)
        mask = masked(tmp_path, picture, quality)
        kept = mask.pixels(600, 800) > 0
        assert mask.doubt or not kept[writing].any()
        assert kept[bright].mean() > 0.9
        assert not mask.doubt or style == "box"  # the outline may cut the corner of a box


def test_writing_on_the_scan_raises_a_doubt_even_in_the_last_frame(tmp_path):
    named = Image.fromarray(linear_scan())
    ImageDraw.Draw(named).text((60, 200), "OKAFOR A", "white", ImageFont.load_default(16))
    write_video(tmp_path / "a.mp4", [linear_scan()] * 8 + [np.asarray(named)], 10)
    assert "writing" in find_mask(open_clip(tmp_path / "a.mp4")).doubt


def test_a_screen_without_a_scan_keeps_nothing(tmp_path):
    picture = screen(linear_scan() * 0, "side", np.random.default_rng(0))[0]
    mask = masked(tmp_path, picture)
    assert "No scan" in mask.doubt
    assert not mask.applied(picture).any()


def test_a_strip_is_kept_by_its_region_and_doubted_without_one(tmp_path):
    path = next(i.path for i in write_study(tmp_path, 9, frame_count=1) if i.mode.is_strip)
    clip = open_clip(path)
    mask, picture = find_mask(clip), clip.frame(0)
    left, top, right, bottom = clip.all_regions[-1].box
    assert mask.doubt is None
    assert mask.pixels(480, 640)[top:bottom, left:right].all()
    assert not mask.applied(picture)[:28].any()
    assert "strip" in masked(tmp_path, picture).doubt


def test_a_drawn_mask_keeps_each_of_its_outlines():
    square = np.array([(0, 0), (3, 0), (3, 3), (0, 3)])
    mask = ScanMask.drawn([square, square + 2, [(7, 7)]])
    assert pickle.loads(pickle.dumps(mask)) == mask
    assert mask.applied(np.ones((8, 8, 3), np.uint8))[..., 0].sum() == 16 + 16 - 4

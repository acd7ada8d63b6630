"""Cuts that are none of the ventricle's standard ones: veins, the arch, and other organs."""

import numpy as np

from echoview.modelling.simulate.heart.physiology import Beat, Heart
from echoview.modelling.simulate.heart.section import Section, arc, ellipse, rotation, scaled, tube
from echoview.modelling.simulate.rng import Rng


def vena_cava(heart: Heart, beat: Beat, rng: Rng) -> Section:
    """The origin is where the vein enters the right atrium."""
    cut = Section(liver=True)
    width, sag = rng(8, 26) * (1 - 0.12 * beat.squeeze), rng(-8, 10)
    path = [(-125, -4 - sag), (-85, 0), (-50, sag / 2), (-20, 2), (10, -3)]
    cut.vessel(tube(path, [width * share for share in (0.7, 0.8, 0.9, 1, 1.2)]), 1.5, (0.4, 0.2))
    size = heart.right_atrium * (1 + 0.2 * beat.squeeze)
    atrium = ellipse((22 * size, rng(-14, -2)), (23 * size, 23 * size)) + rng.noise(8, 2) * 2.5
    cut.chamber(atrium, 2.5, (0.2, -0.3))
    hepatic = np.array([(-12, -3), (-28, -20), (-52, -40)]) + rng.noise(3, 2) * 4
    if rng.chance(0.7):
        cut.vessel(tube(hepatic, [rng(7, 12), 7, 3]), 0.5, (0.3, 0.6))
    if rng.chance(0.5):
        cut.chamber(ellipse((38, -48), (20, 22 - 6 * beat.squeeze)), 4)
    cut.gap((35, -15), rng(20, 40), rng(5, 18) * rng.chance(0.3))
    if rng.chance(0.6):
        cut.vessel(ellipse((rng(-90, -55), rng(-35, -20)), (rng(4, 12), rng(3, 6))), 2)
    cut.strand([(-4, -width / 2 - 4), (0, -35), (14, -62), (30, -80)], 3, rng(5, 14))
    cut.strand([(-110, width + 14), (-50, width + 6), (0, width / 2 + 8)], 4, rng(2, 14))
    return cut


def abdominal_aorta(heart: Heart, beat: Beat, rng: Rng) -> Section:
    """The vena cava's look-alike: it lies on the spine, has branches and enters no atrium."""
    cut = Section(liver=True)
    width = rng(15, 24) * (1 + 0.08 * beat.outflow)
    path = np.array([(-150, -16), (-80, -8), (-20, 2), (40, 20), (90, 42)]) + rng.noise(5, 2) * 2
    cut.vessel(tube(path, width), rng(2, 3.5), (-beat.outflow, 0))
    for start in (-45, -62):
        branch = [(start, -8), (start - 8, -22), (start - rng(15, 55), -27)]
        cut.vessel(tube(branch, rng(4, 7)), 2.5, (0, -beat.outflow))
    for x in np.arange(-130, 70, rng(30, 38)):
        y = np.interp(x, *path.T) + width / 2 + 8
        cut.strand([(x, y), (x + 12, y + 4), (x + 24, y + 3)], 3, rng(6, 16))
    if rng.chance(0.5):
        cut.chamber(ellipse((45, -42), (26, 24 - 6 * beat.squeeze)), 6)
    return cut


def right_inflow(heart: Heart, beat: Beat, rng: Rng) -> Section:
    cut = Section()
    body = [(-20, 6), (-34, -12), (-34, -36), (-10, -46), (18, -38), (26, -16), (18, -2), (0, 6)]
    size = heart.right_size**0.5 * (1 - 0.6 * heart.shortening * beat.squeeze)
    cut.chamber(scaled(body + rng.noise(8, 2) * 3, (0, 0), size), 5, (0, -beat.inflow))
    atrium = ellipse((4, 25), (25, 27)) + rng.noise(8, 2) * 2.5
    cut.chamber(scaled(atrium, (0, 0), heart.right_atrium), 2.5, (0, -0.5))
    cut.vessel(tube([(-8, 40), (-26, 58), (-42, 70)], rng(8, 18)))
    cut.valve([(-20, 7), (19, -2)], beat.inflow, share=0.45, level_db=rng(4, 12))
    return cut


def right_outflow(heart: Heart, beat: Beat, rng: Rng) -> Section:
    """The pulmonary artery from the long-axis window, curving over the left ventricle."""
    cut = Section()
    narrowing, calibre = heart.shortening * beat.squeeze, rng(19, 28)
    radii = (rng(22, 46) * (1 - 0.7 * narrowing), rng(16, 28) * (1 - 0.7 * narrowing))
    ventricle = ellipse((0, 0), radii) @ rotation(rng(25, 70)) + (-33, 15)
    cut.chamber(ventricle + rng.noise(8, 2) * 1.5, heart.wall_mm * rng(0.4, 0.9))
    path = np.array([(-42, -36), (-14, -30), (8, -17), (22, 4), (29, 26), (31, rng(36, 56))])
    widths = np.array([0.7, 1.15, 1.15, 1, 1.05, 0.9]) * calibre
    widths[:3] *= heart.right_size**0.5 * (1 - 0.5 * narrowing)
    outline = tube(path + rng.noise(6, 2) * 2, widths.tolist())
    cut.chamber(outline, 3, (0.4 * beat.outflow, 1.2 * beat.outflow))
    cut.strand(outline[6:10] + (-3, 2), rng(3, 8), rng(6, 16))  # fat behind the artery
    cut.valve(outline[[3, 8]], beat.outflow, share=0.5, level_db=rng(-2, 9))
    cut.gap((rng(38, 55), rng(-20, 15)), rng(14, 28), rng(6, 22) * rng.chance(0.6))  # lung
    return cut


def arch(heart: Heart, beat: Beat, rng: Rng) -> Section:
    cut = Section()
    radius, width = rng(24, 36), rng(18, 27) * heart.aorta
    bend = arc((0, 0), (radius, radius), rng(140, 215), 360, 5)
    path = np.vstack([bend, [(radius - 2, 28), (radius - 8, rng(45, 75))]])
    cut.vessel(tube(path, width), 2.5, (0, beat.outflow))
    cut.vessel(ellipse((0, 3), (rng(7, 11), rng(7, 11))))
    for angle in (265, 295, 320):
        start = arc((0, 0), (radius, radius), angle, angle, 1)[0]
        cut.vessel(tube([start, start + (rng(12, 30), -36)], rng(5, 10)), 1.5)
    if rng.chance(0.5):
        cut.chamber(ellipse((-6, 42), (20, 15)), 2)
    return cut


def abdomen(heart: Heart, beat: Beat, rng: Rng) -> Section:
    """An organ with vessels, cysts and bright borders, none of which beats."""
    cut = Section(liver=rng.chance(0.7))
    for _ in range(rng.integer(0, 5)):
        centre = (rng(-50, 50), rng(-35, 45))
        size = rng(3, 12) if rng.chance(0.75) else rng(15, 38)
        outline = ellipse((0, 0), (size, size * rng(0.4, 1))) + rng.noise(8, 2) * size * 0.1
        cut.vessel(outline @ rotation(rng(0, 180)) + centre, rng(0.5, 3), (0, rng.normal(0.4)))
    if rng.chance(0.3):
        path = np.array([(-110, 0), (0, rng.normal(8)), (110, 0)]) @ rotation(rng.normal(18))
        cut.vessel(tube(path + (0, rng(-40, 30)), rng(6, 22)), 2, (beat.outflow, 0.3))
    for _ in range(rng.integer(0, 4)):
        radii, start = (rng(20, 80), rng(15, 60)), rng(0, 360)
        border = arc((rng.normal(20), rng.normal(20)), radii, start, start + rng(60, 300))
        cut.strand(border, rng(2, 7), rng(2, 16))
    if rng.chance(0.3):  # a kidney: dark cortex around a bright sinus
        axis = np.array([(-25, 0), (25, 0)]) @ rotation(rng.normal(25)) + (0, rng(-10, 30))
        for width, level_db in ((48, 9), (43, -6), (16, 10)):
            cut.strand(axis, width, level_db)
    return cut


def lung(heart: Heart, beat: Beat, rng: Rng) -> Section:
    """The pleura at the origin, its repeats below, and sometimes B-lines."""
    cut = Section()
    spacing, level_db = rng(16, 28), rng(14, 22)
    for repeat in range(rng.integer(1, 6)):
        half, y = 22 + 9 * repeat, spacing * repeat
        cut.strand([(-half, y + 2), (0, y), (half, y + 2)], 2.5, level_db - 4 * repeat)
    for _ in range(rng.integer(0, 6) * rng.chance(0.5)):
        x = rng(-14, 14) + beat.squeeze
        cut.strand([(x, 0), (x * 7, 150)], rng(2, 8), rng(4, 12))
    return cut

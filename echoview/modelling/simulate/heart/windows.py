"""Where the probe stands for each view: which cut it sees, how far away and at what angle."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from echoview.arrays import Point
from echoview.modelling.simulate.heart import long_axis, other_cuts, short_axis
from echoview.modelling.simulate.heart.physiology import Beat, Heart
from echoview.modelling.simulate.heart.section import Section
from echoview.modelling.simulate.rng import Rng

Cut = Callable[[Heart, Beat, Rng], Section]

# One parameter of a cut leads from one view into its neighbour.
TILTS: dict[str, tuple[float, float]] = {
    "A4C": (0, 0.12),
    "A5C": (0.6, 1),
    "PSAX_MV": (0, 0.35),
    "PSAX_PM": (0.7, 1.3),
    "PSAX_APEX": (1.7, 2),
    "PSAX_AV": (0, 0.35),
    "PA_LAX": (0.65, 1),
}
NEIGHBOURS = {
    "A4C": "A5C",
    "A5C": "A4C",
    "PSAX_MV": "PSAX_PM",
    "PSAX_PM": "PSAX_APEX",
    "PSAX_APEX": "PSAX_PM",
    "PSAX_AV": "PA_LAX",
    "PA_LAX": "PSAX_AV",
}


@dataclass(frozen=True)
class Window:
    """The cut's point `pivot` lies at `position`, measured from the probe, turned by `turn_deg`."""

    pivot: Point
    position: Point
    turn_deg: float
    depth_mm: float
    stretch: Point = (1, 1)
    liver: bool = False


def cut_for(scene: str, tilt: float) -> Cut:
    if scene in ("A4C", "A5C", "SC4C"):
        return partial(long_axis.four_chamber, anterior=tilt)
    if scene in ("PLAX", "A3C"):
        return partial(long_axis.three_chamber, parasternal=scene == "PLAX")
    if scene in ("PSAX_MV", "PSAX_PM", "PSAX_APEX", "subcostal_short_axis"):
        return partial(short_axis.ventricles, level=tilt)
    if scene in ("PSAX_AV", "PA_LAX", "subcostal_base"):
        return partial(short_axis.base, pulmonary=tilt)
    fixed: dict[str, Cut] = {
        "A2C": long_axis.two_chamber,
        "IVC": other_cuts.vena_cava,
        "right_inflow": other_cuts.right_inflow,
        "right_outflow": other_cuts.right_outflow,
        "arch": other_cuts.arch,
        "abdomen": other_cuts.abdomen,
        "lung": other_cuts.lung,
    }
    return fixed[scene]


def window_for(scene: str, heart: Heart, rng: Rng) -> Window:
    chest = rng(10, 28) + heart.effusion_mm / 2
    aside, turn = rng.normal(7), rng.normal(9)
    if scene in ("A4C", "A5C", "A2C", "A3C"):
        length = rng(0.75, 1.15)  # a foreshortened ventricle is short
        apex = (rng.normal(6) + 3 * (scene in ("A4C", "A5C")), chest * rng(0.6, 1.15) + 4)
        lean = {"A4C": -5, "A5C": -5, "A2C": 0, "A3C": 2}[scene]
        if scene == "A4C" and rng.chance(0.33):  # aimed at the left ventricle, or at the right
            lean += rng.pick([9, 9, -11, -18])
        depth = apex[1] + length * (rng(100, 125) if rng.chance(0.15) else rng(122, 170))
        return Window((0, 0), apex, turn + lean, depth, (rng(0.88, 1.12), length))
    if scene == "PLAX":
        middle = chest + 30 + 18 * heart.right_size
        depth = middle + (rng(38, 55) if rng.chance(0.2) else rng(52, 105))
        return Window((0, rng(58, 86)), (aside, middle), rng(-93, -46), depth)
    if scene == "SC4C":
        middle = rng(72, 118)
        stretch = (rng(0.9, 1.2), rng(0.8, 1.05))
        position, depth = (aside + rng(-10, 8), middle), middle + rng(48, 95)
        return Window((-16, 72), position, rng(26, 80), depth, stretch, liver=True)
    if scene in ("PSAX_MV", "PSAX_PM", "PSAX_APEX"):
        middle = chest + (rng(25, 48) if scene == "PSAX_APEX" else rng(38, 60))
        stretch = (rng(0.95, 1.18), rng(0.95, 1.18))
        return Window((0, 0), (aside + 3, middle), turn * 1.4, middle + rng(40, 85), stretch)
    if scene in ("PSAX_AV", "PA_LAX"):
        middle = chest + rng(32, 52)
        shift = -12 if scene == "PA_LAX" else rng.pick([0, 0, 0, 16])  # to show the tricuspid
        return Window((0, 0), (aside + shift, middle), turn * 1.3, middle + rng(52, 100))
    if scene == "right_outflow":
        middle = chest + rng(30, 44)
        return Window((0, 0), (aside - 12, middle), turn + 8, middle + rng(55, 100))
    if scene == "IVC":
        middle = rng(72, 125)
        position = (rng(5, 45), middle)
        return Window((0, 0), position, rng(-12, 32), middle + rng(35, 90), liver=True)
    if scene.startswith("subcostal"):
        middle = rng(90, 125)
        return Window((0, 0), (rng(0, 30), middle), rng(-60, 10), middle + rng(50, 90), liver=True)
    if scene == "lung":
        return Window((0, 0), (0, chest + 5), turn / 2, rng(80, 170))
    middle = chest + rng(35, 60)
    return Window((0, 0), (aside, middle), turn * 1.5, middle + rng(50, 100))

"""Where the probe stands for each view: which cut it sees, how far away and at what angle."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from echoview.arrays import Point
from echoview.simulate.dice import Dice
from echoview.simulate.heart import long_axis, neighbours, short_axis
from echoview.simulate.heart.physiology import Beat, Heart
from echoview.simulate.heart.section import Section

Cut = Callable[[Heart, Beat, Dice], Section]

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
        "IVC": neighbours.vena_cava,
        "right_inflow": neighbours.right_inflow,
        "right_outflow": neighbours.right_outflow,
        "arch": neighbours.arch,
        "abdomen": neighbours.abdomen,
        "lung": neighbours.lung,
    }
    return fixed[scene]


def window_for(scene: str, heart: Heart, dice: Dice) -> Window:
    chest = dice(10, 28) + heart.effusion_mm / 2
    aside, turn = dice.normal(7), dice.normal(9)
    if scene in ("A4C", "A5C", "A2C", "A3C"):
        length = dice(0.75, 1.15)  # a foreshortened ventricle is short
        apex = (dice.normal(6) + 3 * (scene in ("A4C", "A5C")), chest * dice(0.6, 1.15) + 4)
        lean = {"A4C": -5, "A5C": -5, "A2C": 0, "A3C": 2}[scene]
        if scene == "A4C" and dice.chance(0.33):  # aimed at the left ventricle, or at the right
            lean += dice.pick([9, 9, -11, -18])
        depth = apex[1] + length * (dice(100, 125) if dice.chance(0.15) else dice(122, 170))
        return Window((0, 0), apex, turn + lean, depth, (dice(0.88, 1.12), length))
    if scene == "PLAX":
        middle = chest + 30 + 18 * heart.right_size
        depth = middle + (dice(38, 55) if dice.chance(0.2) else dice(52, 105))
        return Window((0, dice(58, 86)), (aside, middle), dice(-93, -46), depth)
    if scene == "SC4C":
        middle = dice(72, 118)
        stretch = (dice(0.9, 1.2), dice(0.8, 1.05))
        position, depth = (aside + dice(-10, 8), middle), middle + dice(48, 95)
        return Window((-16, 72), position, dice(26, 80), depth, stretch, liver=True)
    if scene in ("PSAX_MV", "PSAX_PM", "PSAX_APEX"):
        middle = chest + (dice(25, 48) if scene == "PSAX_APEX" else dice(38, 60))
        stretch = (dice(0.95, 1.18), dice(0.95, 1.18))
        return Window((0, 0), (aside + 3, middle), turn * 1.4, middle + dice(40, 85), stretch)
    if scene in ("PSAX_AV", "PA_LAX"):
        middle = chest + dice(32, 52)
        shift = -12 if scene == "PA_LAX" else dice.pick([0, 0, 0, 16])  # to show the tricuspid
        return Window((0, 0), (aside + shift, middle), turn * 1.3, middle + dice(52, 100))
    if scene == "right_outflow":
        middle = chest + dice(30, 44)
        return Window((0, 0), (aside - 12, middle), turn + 8, middle + dice(55, 100))
    if scene == "IVC":
        middle = dice(72, 125)
        position = (dice(5, 45), middle)
        return Window((0, 0), position, dice(-12, 32), middle + dice(35, 90), liver=True)
    if scene.startswith("subcostal"):
        middle = dice(90, 125)
        return Window(
            (0, 0), (dice(0, 30), middle), dice(-60, 10), middle + dice(50, 90), liver=True
        )
    if scene == "lung":
        return Window((0, 0), (0, chest + 5), turn / 2, dice(80, 170))
    middle = chest + dice(35, 60)
    return Window((0, 0), (aside, middle), turn * 1.5, middle + dice(50, 100))

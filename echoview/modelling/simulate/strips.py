"""Calibrated Doppler spectra and M-mode strips, each with its true measurements."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from echoview.arrays import Array, Point
from echoview.media.regions import Mode, Region
from echoview.modelling.simulate.beam import blur
from echoview.modelling.simulate.rng import Rng

Box = tuple[int, int, int, int]
_SWEEP_S, BEAT_S = 3.0, 0.9  # a beat starts at the R wave
_EJECTION_S = (0.06, 0.36)
_E_PEAK_S, _A_PEAK_S = 0.52, 0.82


@dataclass(frozen=True)
class Truth:
    """The shape that a flawless hand would draw, and what it should give."""

    name: str  # its id in `measuring.names`
    points: tuple[Point, ...]
    amount: float  # in the name's unit


@dataclass(frozen=True)
class Strip:
    grey: Array  # from 0 to 1, the size of the region's box
    region: Region
    truths: tuple[Truth, ...]


def mitral_inflow(box: Box, rng: Rng) -> Strip:
    e, a, fall_s = rng(65, 95), rng(45, 70), rng(0.16, 0.22)
    region = _spectral_region(box, 120, -40)
    times = [_E_PEAK_S - 0.08, _E_PEAK_S, _E_PEAK_S + fall_s, 0.76, _A_PEAK_S, 0.89]
    truths = (
        Truth("mv_e", _at(region, (_E_PEAK_S, e)), e),
        Truth("mv_a", _at(region, (_A_PEAK_S, a)), a),
        Truth("mv_dt", _at(region, (_E_PEAK_S, e), (_E_PEAK_S + fall_s, 0)), 1000 * fall_s),
    )
    return _spectrum(region, lambda t: np.interp(t, times, [0, e, 0, 0, a, 0]), truths, rng)


def annulus(box: Box, rng: Rng, *, name: str) -> Strip:
    """Tissue Doppler; `name` is e_septal or e_lateral."""
    e, region = rng(7, 14), _spectral_region(box, 15, -20)
    times = [0.05, 0.14, 0.36, 0.45, _E_PEAK_S, 0.62, 0.76, _A_PEAK_S, 0.89]
    speeds = [0, rng(7, 10), 0, 0, -e, 0, 0, -rng(5, 9), 0]
    truths = (Truth(name, _at(region, (_E_PEAK_S, -e)), e),)
    return _spectrum(region, lambda t: np.interp(t, times, speeds), truths, rng)


def jet(box: Box, rng: Rng, *, site: str) -> Strip:
    """Half a sine, away from the probe; `site` is lvot, av or tr."""
    peak = rng(*{"lvot": (85, 110), "av": (130, 190), "tr": (210, 290)}[site])
    start, end = _EJECTION_S
    region = _spectral_region(box, 50, -50 * math.ceil(peak / 40))

    def envelope(times: Array) -> Array:
        return np.asarray(-peak * np.sin(np.pi * np.clip((times - start) / (end - start), 0, 1)))

    times = np.linspace(start, end, 41)
    trace = _at(region, *zip(times.tolist(), envelope(times).tolist(), strict=True))
    truths = (
        Truth(f"{site}_vmax", trace[20:21], peak / 100),
        Truth(f"{site}_vti", trace, 2 / math.pi * peak * (end - start)),
    )
    return _spectrum(region, envelope, truths[:1] if site == "tr" else truths, rng)


def ventricle(box: Box, rng: Rng) -> Strip:
    septum, wide, wall = rng(8, 11), rng(44, 54), rng(8, 11)
    narrow, region = wide * rng(0.6, 0.7), _m_mode_region(box, 130)
    diastole = np.cumsum([20, 22, septum, wide, wall, 3])
    squeeze = wide - narrow
    systole = diastole + [0, 0.15, 0.4, -0.6, -0.3, -0.3] * np.array(squeeze)
    truths = tuple(
        Truth(name, _at(region, (time, depths[edge]), (time, depths[edge + 1])), amount)
        for name, time, depths, edge, amount in (
            ("ivsd_m", 0, diastole, 1, septum),
            ("lvidd_m", 0, diastole, 2, wide),
            ("lvpwd_m", 0, diastole, 3, wall),
            ("lvids_m", _EJECTION_S[1], systole, 2, narrow),
        )
    )
    return _layers(region, diastole, systole, [0.5, 0.05, 0.55, 0.04, 0.45, 0.95, 0.3], truths, rng)


def tricuspid_annulus(box: Box, rng: Rng) -> Strip:
    travel, region = rng(17, 26), _m_mode_region(box, 150)
    diastole = np.array([22.0, 100, 108])
    systole = diastole - [0, travel, travel]
    truths = (Truth("tapse", _at(region, (0, 100), (_EJECTION_S[1], 100 - travel)), travel),)
    return _layers(region, diastole, systole, [0.5, 0.12, 0.85, 0.2], truths, rng)


def vena_cava(box: Box, rng: Rng) -> Strip:
    """The sniff is drawn at the heart's pace."""
    wide, region = rng(15, 21), _m_mode_region(box, 140)
    narrow, top = wide * rng(0.3, 0.5), 70.0
    rest = np.array([18, top - 2, top, top + wide, top + wide + 3])
    sniff = rest + np.array([0, 1, 1, 0, 0]) * (wide - narrow)
    time = _EJECTION_S[1]
    truths = (
        Truth("ivc", _at(region, (0, top), (0, top + wide)), wide),
        Truth("ivc_sniff", _at(region, (time, sniff[2]), (time, sniff[3])), narrow),
    )
    return _layers(region, rest, sniff, [0.55, 0.35, 0.8, 0.04, 0.85, 0.35], truths, rng)


def _spectral_region(box: Box, highest: float, lowest: float) -> Region:
    left, top, right, bottom = box
    down = (lowest - highest) / (bottom - top)
    baseline = round(top - highest / down)
    return Region(box, (_SWEEP_S / (right - left), down), Mode.SPECTRAL, (left, baseline))


def _m_mode_region(box: Box, depth_mm: float) -> Region:
    left, top, right, bottom = box
    per_px = _SWEEP_S / (right - left), depth_mm / (bottom - top)
    return Region(box, per_px, Mode.M_MODE, (left, top))


def _at(region: Region, *values: tuple[float, float]) -> tuple[Point, ...]:
    """Pixels for times within the second beat, and depths or velocities."""
    (x, y), (across, down) = region.reference_px or (0, 0), region.per_px
    return tuple((x + (BEAT_S + time) / across, float(y + up / down)) for time, up in values)


def _grid(region: Region) -> tuple[Array, Array]:
    """Each column's time within its beat, and each row's value."""
    left, top, right, bottom = region.box
    zero = (region.reference_px or (0, 0))[1]
    times = np.arange(right - left) * region.per_px[0] % BEAT_S
    return times, (np.arange(top, bottom)[:, None] - zero) * region.per_px[1]


def _spectrum(
    region: Region, envelope: Callable[[Array], Array], truths: tuple[Truth, ...], rng: Rng
) -> Strip:
    times, velocities = _grid(region)
    edge = envelope(times)
    share = velocities / np.where(np.abs(edge) < 1e-6, 1e-6, edge)
    near = np.abs(velocities / region.per_px[1])
    grey = ((share > 0) & (share <= 1)) * (0.35 + 0.4 * share) + 0.5 * np.exp(-near / 5) + 0.03
    grey = np.clip(grey * (1 + 0.7 * blur(rng.noise(*grey.shape), 0.5, 1.3)), 0, 1)
    return Strip(np.where(near < 0.5, 0.9, grey).astype(np.float32), region, truths)


def _layers(
    region: Region,
    rest: Array,
    peak: Array,
    levels: list[float],
    truths: tuple[Truth, ...],
    rng: Rng,
) -> Strip:
    """Tissue between borders that move from `rest` to `peak` and back, carrying its grain."""
    times, depths = _grid(region)
    phase = np.interp(times, [0, _EJECTION_S[1], 0.75, BEAT_S], [0, 1, 2, 2])
    moved = rest + (peak - rest) * (np.sin(phase * np.pi / 2) ** 2)[:, None]
    depths = depths[:, 0]
    grain = 1 + 0.3 * rng.noise(len(depths))
    columns = []
    for borders in moved:
        origin = np.interp(depths, [0, *borders, depths[-1]], [0, *rest, depths[-1]])
        columns.append(
            np.take(levels, np.searchsorted(borders, depths)) * np.interp(origin, depths, grain)
        )
    grey = np.column_stack(columns) * (1 + 0.12 * rng.noise(len(depths), len(times)))
    return Strip(np.clip(grey, 0, 1).astype(np.float32), region, truths)

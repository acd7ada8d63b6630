"""A study's values: each name's repeats and their mean, and all that can be derived."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from statistics import fmean

from echoview.measuring.formulas import FORMULAS, HEIGHT, PLAUSIBLE, WEIGHT, Formula
from echoview.measuring.names import NAMES, Name, Term
from echoview.measuring.readings import Drawn, Reading
from echoview.measuring.sections import SECTION_OF
from echoview.measuring.units import Value

_AXES_DIFFER = 0.1  # more than this, and one of the two views is likely to miss the apex


@dataclass(frozen=True)
class Entry:
    """A measurement, and where to find it."""

    clip_id: str
    key: str
    drawn: Drawn
    reading: Reading
    caution: str = ""

    @property
    def label(self) -> str:
        name = NAMES.get(self.drawn.name)
        return name.label if name else self.drawn.shape.capitalize()


@dataclass(frozen=True)
class Repeat:
    value: Value
    entry: Entry


@dataclass(frozen=True)
class Row:
    term: Term
    value: Value  # the mean of the repeats, or the formula's result
    repeats: tuple[Repeat, ...] = ()
    formula: str = ""
    inputs: tuple["Row", ...] = ()
    caution: str = ""  # it passes on to whatever is derived from this row

    @property
    def working(self) -> str:
        """The formula with its inputs; empty for what was measured."""
        inputs = ", ".join(f"{row.term.short} {row.value.text}" for row in self.inputs)
        return f"{self.formula}, with {inputs}" if inputs else ""

    @property
    def entries(self) -> list[Entry]:
        """All that it rests on."""
        own = [repeat.entry for repeat in self.repeats]
        return own + [entry for row in self.inputs for entry in row.entries]


@dataclass(frozen=True)
class Worksheet:
    measured: tuple[Row, ...]
    derived: tuple[Row, ...]
    plain: tuple[Entry, ...]  # with a value but no name
    without_value: tuple[Entry, ...]  # each reading's `problem` says why
    withheld: tuple[str, ...]  # why a value whose inputs are all there is not given

    def __getitem__(self, id: str) -> Row:
        return self._by_id()[id]

    @property
    def sections(self) -> dict[str, list[Row]]:
        """The measured and the derived together, in reading order."""
        rows, sections = self._by_id(), dict[str, list[Row]]()
        for id, title in SECTION_OF.items():
            if id in rows:
                sections.setdefault(title, []).append(rows[id])
        return sections

    def _by_id(self) -> dict[str, Row]:
        return {row.term.id: row for row in (*self.measured, *self.derived)}


def worksheet(
    entries: Iterable[Entry], height_cm: float | None = None, weight_kg: float | None = None
) -> Worksheet:
    entries = list(entries)
    valued = [entry for entry in entries if entry.reading.values]
    measured = [row for name in NAMES.values() if (row := _measured(name, valued))]
    known, derived, withheld = {row.term.id: row for row in measured}, [], []
    for term, amount in ((HEIGHT, height_cm), (WEIGHT, weight_kg)):
        least, most = PLAUSIBLE[f"{term.id}_{term.unit.symbol}"]
        value = Value.on_paper(term.label, (amount or 0) * term.unit.size, term.unit)
        if least <= value.amount <= most:
            known[term.id] = Row(term, value)
        elif amount and measured:
            withheld.append(f"No BSA: {value} is not possible.")
    for formula in FORMULAS if measured else ():
        if not all(id in known and known[id].value.amount for id in formula.inputs):
            continue
        row = _derived(formula, tuple(known[id] for id in formula.inputs))
        if row.value.amount < 0:
            larger, smaller = (each.value for each in row.inputs)
            withheld.append(f"No {formula.label}: {smaller} is above {larger}.")
        else:
            known[formula.id] = row
            derived.append(row)
    return Worksheet(
        tuple(measured),
        tuple(derived),
        tuple(entry for entry in valued if entry.drawn.name not in NAMES),
        tuple(entry for entry in entries if not entry.reading.values),
        tuple(withheld),
    )


def _measured(name: Name, entries: list[Entry]) -> Row | None:
    own = [Repeat(each.reading.values[0], each) for each in entries if each.drawn.name == name.id]
    repeats = own or [
        Repeat(each.reading.values[1 + giver.also.index(name.id)], each)
        for each in entries
        if (giver := NAMES.get(each.drawn.name)) and name.id in giver.also
    ]
    if not repeats:
        return None
    mean = Value.on_paper(name.label, fmean(each.value.computed for each in repeats), name.unit)
    caution = next((each.entry.caution for each in repeats if each.entry.caution), "")
    return Row(name, mean, tuple(repeats), caution=caution)


def _derived(formula: Formula, inputs: tuple[Row, ...]) -> Row:
    caution = next((row.caution for row in inputs if row.caution), "")
    if formula.compute:
        amount = formula.compute(*(row.value.computed for row in inputs))
    else:
        amount, doubt = _biplane(*inputs)
        caution = caution or doubt
    value = Value.on_paper(formula.label, amount, formula.unit)
    return Row(formula, value, formula=formula.text, inputs=inputs, caution=caution)


def _biplane(first: Row, second: Row) -> tuple[float, str]:
    """With repeats, the mean over every pair of traces."""
    planes = [
        [discs for entry in row.entries if (discs := entry.reading.discs)]
        for row in (first, second)
    ]
    volume = fmean(one.volume_mm3(other) for one, other in product(*planes))
    shorter, longer = sorted(fmean(discs.length_mm for discs in plane) for plane in planes)
    gap = 1 - shorter / longer
    caution = f"The two long axes differ by {gap:.0%}, so one view may be foreshortened."
    return volume, caution if gap > _AXES_DIFFER else ""

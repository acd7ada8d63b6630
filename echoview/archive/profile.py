"""A header with nobody in it: PS3.15's basic profile, and more."""

import re
from functools import cache
from typing import Any

from dicomanonymizer import anonymize_dataset, initialize_actions
from dicomanonymizer.dicom_anonymization_databases import dicomfields_2026c
from pydicom import DataElement, Dataset, config
from pydicom.datadict import dictionary_has_tag, dictionary_VR

from echoview.media.clip import Identity
from echoview.media.dicom.values import items, text, value

# The profile's table passes text that a person can type, and the library reads only the top level.
# So nothing but numbers, coded words and these few is even offered to it.
_PLAIN_VRS = {"CS", "DS", "IS", "FD", "FL", "SL", "SS", "UL", "US"}
_TEXTS = {"Manufacturer", "ManufacturerModelName"}
_SEQUENCES = {"SequenceOfUltrasoundRegions"}
# General, patient, acquisition and relationship. The rest describe the old pixels, or are private.
_GROUPS = {0x0008, 0x0010, 0x0018, 0x0020}
_EDITION = dicomfields_2026c.__name__.rpartition(".")[2]
_SHORTEST_WORD = 3


def cleaned(source: Dataset, who: Identity) -> Dataset:
    """A new data set, without pixels, dates or UIDs."""
    words = re.findall(rf"\w{{{_SHORTEST_WORD},}}", f"{who.patient_name} {who.patient_id}")
    return _cleaned(source, {word.casefold() for word in words})


def _cleaned(source: Dataset, words: set[str]) -> Dataset:
    kept = Dataset()
    for tag in list(source.keys()):
        # A value that cannot be parsed is None.
        if tag.group not in _GROUPS or not dictionary_has_tag(tag) or value(source, tag) is None:
            continue
        element = source[tag]
        if element.keyword in _SEQUENCES:
            kept.add_new(tag, "SQ", [_cleaned(item, words) for item in items(source, tag)])
        elif _is_plain(element) and not _mentions(element, text(source, tag), words):
            kept.add(DataElement(tag, element.VR, element.value, validation_mode=config.IGNORE))
    anonymize_dataset(kept, base_rules_gen=lambda: dict(_actions()))
    return kept


def _is_plain(element: DataElement) -> bool:
    allowed = element.VR in _PLAIN_VRS or element.keyword in _TEXTS
    if not allowed or dictionary_VR(element.tag) != element.VR:
        return False
    values = element.value if element.VM > 1 else [element.value]
    # pydicom leaves as text a number that is none.
    return element.VR not in ("DS", "IS") or not any(isinstance(each, str) for each in values)


def _mentions(element: DataElement, written: str, words: set[str]) -> bool:
    """Some sites put the patient's name or ID wherever there is room."""
    found = set(re.findall(r"[^\W_]+", written.casefold())) | {written.casefold()}
    return element.VR in ("CS", "LO") and bool(found & words)


@cache
def _actions() -> Any:
    return initialize_actions(_EDITION)

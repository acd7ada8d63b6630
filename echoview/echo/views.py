"""The views, by code and by clinical name."""

OTHER = "OTHER"
NAMES = {
    "PLAX": "Parasternal long axis",
    "PA_LAX": "Pulmonary artery long axis",
    "PSAX_AV": "Short axis, aortic valve",
    "PSAX_MV": "Short axis, mitral valve",
    "PSAX_PM": "Short axis, papillary",
    "PSAX_APEX": "Short axis, apex",
    "A4C": "Apical 4-chamber",
    "A5C": "Apical 5-chamber",
    "SC4C": "Subcostal 4-chamber",
    "A2C": "Apical 2-chamber",
    "A3C": "Apical 3-chamber",
    "IVC": "Inferior vena cava",
    OTHER: "Other view",
}
NINE = tuple(NAMES)[:9]  # the paper's

# In the order of the authors' outputs. PMASA and PASA are inferred (docs/papers.md).
EV9V = {
    "PLHLA": "PLAX",
    "PMASA": "PSAX_AV",
    "PMVLSA": "PSAX_MV",
    "PASA": "PSAX_APEX",
    "A4C": "A4C",
    "A5C": "A5C",
    "PMPALA": "PA_LAX",
    "PPMLSA": "PSAX_PM",
    "SC4C": "SC4C",
}


def view_name(code: str) -> str:
    """A site's own class has no other name than its code."""
    return NAMES.get(code, code)

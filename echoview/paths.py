"""Where the program's own files and the user's data are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# The wheel and the installer hold these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
MODELS, RESOURCES = _ROOT / "models", _ROOT / "resources"


def data_folder() -> Path:
    return Path(os.environ.get("ECHOVIEW_DATA") or platformdirs.user_data_dir("EchoView", False))

"""What the frozen program does without."""

import re
import subprocess
import sys
from pathlib import Path

MOST_BYTES = 400_000_000
TORCH_MODULES = [
    *("torch", "torchvision", "timm", "onnx", "onnxscript", "safetensors", "huggingface_hub"),
    *("cuda", "requests", "setuptools", "sympy", "yaml"),
]
UNUSED_MODULES = [
    *("tkinter", "matplotlib", "scipy", "pytest", "mypy", "readline", "dask", "distributed"),
    *("jpeg_ls", "_CharLS", "PIL._avif", "PIL._imagingft", "PIL._imagingtk", "dbm"),
    *(f"PySide6.Qt{name}" for name in ("Network", "Qml", "Quick", "Sql", "UiTools", "DBus")),
]
UNUSED_FILES = re.compile(
    r"Qt6?(Qml|Quick|Network|Pdf|VirtualKeyboard|EglF)|Qt/translations|libonnxruntime\.(so|\d)"
    # Only on Linux: elsewhere the wheels need libraries of these names.
    r"|^lib(atk|cairo|pango|pixman|gdk|thai|datrie|fribidi|krb5|k5crypto|gssapi).*\.so"
    r"|plugins/(egldev|generic|networkinformation|tls|imageformats|platformthemes/libqgtk)"
    r"|libq(vnc|eglfs|linuxfb|minimal|vkkhr)|pydicom/data/(?!palettes|.*\.json|.*examples_)"
)


def slim_linux(folder: Path, *, limited: bool) -> None:
    # Only these: stripping breaks the libraries that wheels have patched.
    patterns = ("libpython*", "python3*/lib-dynload/*")
    debugged = [path for each in patterns for path in (folder / "_internal").glob(each)]
    subprocess.run(["strip", "--strip-debug", *debugged], check=True)
    size = sum(path.lstat().st_size for path in folder.rglob("*"))
    print(f"{folder} is {size / 1e6:.0f} MB.")
    if limited and size > MOST_BYTES:
        sys.exit(f"That is over the limit of {MOST_BYTES / 1e6:.0f} MB.")

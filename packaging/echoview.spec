# Builds dist/echoview. ECHOVIEW_WITH_TORCH=1 adds the torch engine and training.
import os
import re
import subprocess
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

root = Path(SPECPATH).parent
sys.path[:0] = [str(root), SPECPATH]
from licences import licences

from echoview import __version__

torch_parts = ["torch", "torchvision", "timm", "onnx", "onnxscript", "safetensors", "huggingface_hub"]
unused = ["tkinter", "matplotlib", "scipy", "sympy", "pytest", "mypy", "setuptools", "requests"]
unused += ["cuda", "yaml", "readline"]
unused += [f"PySide6.Qt{name}" for name in ("Network", "Qml", "Quick", "Sql", "UiTools", "DBus")]
with_torch = bool(os.environ.get("ECHOVIEW_WITH_TORCH"))
UNUSED_FILES = re.compile(
    r"Qt6?(Qml|Quick|Network|Pdf|VirtualKeyboard|EglF)|Qt/translations|libonnxruntime\.so"
    r"|^lib(atk|cairo|pango|pixman|gdk|thai|datrie|fribidi|krb5|k5crypto|gssapi)"
    r"|plugins/(egldev|generic|networkinformation|tls|imageformats|platformthemes/libqgtk)"
    r"|libq(vnc|eglfs|linuxfb|minimal|vkkhr)|pydicom/data/(?!palettes|.*\.json|.*examples_)"
)

analysis = Analysis(
    [str(root / "packaging" / "launcher.py")],
    pathex=[str(root)],
    datas=[
        (str(root / "models"), "echoview/models"),
        (str(root / "resources"), "echoview/resources"),
        *collect_data_files("pydicom"),
        *collect_data_files("highdicom"),
        # Decoders are found by name and by metadata, which PyInstaller cannot follow.
        *(item for name in ("pydicom", "highdicom", "pylibjpeg", "pylibjpeg-rle", "pyjpegls") for item in copy_metadata(name)),
    ],
    hiddenimports=[*collect_submodules("pydicom.pixels"), *collect_submodules("rle", lambda name: "test" not in name and "bench" not in name), "pylibjpeg", "jpeg_ls"],
    excludes=["tkinter"] if with_torch else unused + torch_parts,
)
for table in (analysis.binaries, analysis.datas):
    table[:] = [entry for entry in table if not UNUSED_FILES.search(Path(entry[0]).as_posix())]

archive = PYZ(analysis.pure)
icon = str(root / "resources" / "echoview.png") if sys.platform != "linux" else None
common = {"exclude_binaries": True, "icon": icon, "upx": False}
programs = [EXE(archive, analysis.scripts, name="echoview", console=sys.platform != "darwin", **common)]
if sys.platform == "win32":
    programs.append(EXE(archive, analysis.scripts, name="echoview-window", console=False, **common))

notices = Path(workpath, "LICENCES.txt")
modules = [entry[0] for entry in analysis.pure]
notices.write_text(licences(modules, [entry[1] for entry in analysis.binaries if entry[2] == "BINARY"], root), encoding="utf-8")
folder = COLLECT(*programs, analysis.binaries, analysis.datas, [(notices.name, str(notices), "DATA")], name="echoview")

if sys.platform == "linux":  # only these: stripping breaks the libraries that wheels have patched
    inside = Path(DISTPATH, "echoview", "_internal")
    patterns = ("libpython*", "python3*/lib-dynload/*", "_CharLS*")
    subprocess.run(["strip", "--strip-debug", *(path for each in patterns for path in inside.glob(each))], check=True)

if sys.platform == "darwin":
    kinds = ["org.nema.dicom", "public.movie", "public.image", "public.folder"]
    documents = [{"CFBundleTypeRole": "Viewer", "LSHandlerRank": "Alternate", "LSItemContentTypes": kinds}]
    BUNDLE(
        folder,
        name="EchoView.app",
        icon=icon,
        bundle_identifier="org.echoview.EchoView",
        version=__version__,
        info_plist={"NSHighResolutionCapable": True, "CFBundleDocumentTypes": documents, "NSCameraUsageDescription": "EchoView shows a scanner's picture from a capture card."},
    )

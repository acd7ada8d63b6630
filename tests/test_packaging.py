import runpy
from importlib import metadata

import pytest

from tests.support import ROOT

under_gpl = runpy.run_path(ROOT / "packaging" / "copyleft.py")["under_gpl"]


@pytest.mark.parametrize(
    ("terms", "refused"),
    [
        ("License-Expression: GPL-3.0-or-later", True),
        ("License: GPL V3.0", True),
        ("Classifier: License :: OSI Approved :: GNU General Public License v2 or later", True),
        ("License: LGPL-3.0-only OR GPL-2.0-only OR GPL-3.0-only", False),
        ("License: GPLv2-or-later with a special exception", False),
        ("License-Expression: LGPL-2.1-or-later", False),
    ],
)
def test_a_package_that_is_only_under_the_gpl_is_refused(tmp_path, terms, refused):
    (tmp_path / "METADATA").write_text(f"Name: codec\n{terms}\n")
    assert under_gpl([metadata.PathDistribution(tmp_path)], []) == ["codec"] * refused


def test_a_gpl_library_or_build_of_ffmpeg_is_refused(tmp_path):
    contents = {
        "libavcodec.61.dylib": b"libavcodec license: GPL version 3 or later",
        "libavcodec.63.dylib": b"libavcodec license: LGPL version 2.1 or later",
        "libx264.164.dylib": b"",
        "libvpx.12.dylib": b"",
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    assert under_gpl([], tmp_path.iterdir()) == ["libavcodec.61.dylib", "libx264.164.dylib"]

"""Uses an installed EchoView as an ordinary user, away from the checkout, without Python.

    python packaging/smoke.py PROGRAM

It needs a display, and only the standard library.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_KEPT = ("DISPLAY", "XAUTHORITY", "SYSTEMROOT", "WINDIR", "TEMP", "TMP", "USERPROFILE")
_NOBODY = 65534


def smoke(program: Path, home: Path) -> None:
    environment = {name: os.environ[name] for name in _KEPT if name in os.environ}
    environment |= {
        "PATH": "",
        "HOME": str(home),
        "ECHOVIEW_DATA": str(home / "data"),
        "LANG": "C.UTF-8",
    }
    user = _NOBODY if hasattr(os, "getuid") and os.getuid() == 0 else None
    if user:
        if "XAUTHORITY" in environment:
            environment["XAUTHORITY"] = str(shutil.copyfile(environment["XAUTHORITY"], home / "x"))
        home.chmod(0o777)

    def run(*arguments: str) -> str:
        done = subprocess.run(
            [program, *arguments],
            cwd=home,
            env=environment,
            user=user,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, f"echoview {' '.join(arguments)}:\n{done.stdout}{done.stderr}"
        return done.stdout

    print(run("--version"), run("demo", "--screenshot", "window.png"), sep="")
    assert (home / "window.png").stat().st_size > 50_000, "the window is empty"
    results = [json.loads(line) for line in run("analyze", "--json", "data/demo").splitlines()]
    assert any(each["view"] and each["view"]["accepted"] for each in results), "no view is named"
    assert any(each["onsd"] and each["onsd"]["diameter_mm"] for each in results), (
        "no sheath is measured"
    )
    written = run("report", "data/demo", "--out", "reports")
    assert "report.pdf" in written
    assert "report.sr.dcm" in written
    print("The smoke test passed.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        smoke(Path(sys.argv[1]).resolve(), Path(folder))

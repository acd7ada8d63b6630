import csv
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

import echoview as api
from tests.support import ROOT, python, sweep

# Released keys. Some may be added here, but none removed.
KEYS = {
    "path",
    "error",
    "warnings",
    "frames",
    "width",
    "height",
    "fps",
    "mm_per_px",
    "exam",
    "view",
    "onsd",
    "simulated",
    "models",
}
VIEW_KEYS = {"code", "accepted", "probability", "uncertainty", "probabilities", "segments"}
ONSD_KEYS = {
    "scores",
    "best_frame",
    "candidates",
    "usable",
    "diameter_px",
    "diameter_mm",
    "calipers",
}

WATCH_SOCKETS = """
import atexit, os, sys
from echoview.cli.main import main

def network_sockets():
    mine = {os.path.realpath(fd).rpartition("[")[2][:-1] for fd in os.scandir("/proc/self/fd")}
    tables = filter(os.path.exists, [f"/proc/net/{x}" for x in ("tcp", "tcp6", "udp", "udp6")])
    return mine & {line.split()[9] for table in tables for line in open(table)}

@sys.addaudithook
def watch(event, _):
    if event.startswith("socket.") and event != "socket.gethostname":
        print("NETWORK", event)

@atexit.register
def report():
    print("NETWORK" * len(network_sockets()))
    print("torch" in sys.modules, os.environ["ORT_DISABLE_TELEMETRY"])

main()
"""


def test_json_has_a_line_a_file_and_goes_on_after_a_bad_one(echoview, clinic):
    missing, heart, eye = echoview(
        "analyze", "--json", "gone.dcm", clinic / "a1.dcm", clinic / "b1.dcm", expect=1
    ).records
    assert missing.keys() == heart.keys() >= KEYS
    assert "gone.dcm" in missing["error"]
    assert heart["view"].keys() >= VIEW_KEYS
    assert (heart["view"]["code"], heart["onsd"], heart["simulated"]) == ("A4C", None, True)
    assert heart["view"]["segments"][-1]["stop"] == 12
    assert eye["onsd"].keys() >= ONSD_KEYS
    assert eye["onsd"]["best_frame"] in sweep().key_frames
    assert eye["onsd"]["diameter_mm"] == pytest.approx(sweep().sheath_mm, abs=0.5)


def test_a_file_s_name_plays_no_part(echoview, clinic, data):
    shutil.copy(clinic / "b1.dcm", "echo_a4c.mp4")
    (row,) = csv.DictReader(echoview("analyze", "--csv", "echo_a4c.mp4").out.splitlines())
    assert row["exam"] == "onsd"
    assert not data.exists()


@pytest.mark.parametrize(
    "options", [("--mm-per-px", "0"), ("--mm-per-px", "nan"), ("--json", "--csv"), ("--exam", "ct")]
)
def test_options_that_make_no_sense_are_refused(echoview, clinic, options):
    assert echoview("analyze", clinic, *options, expect=2).out == ""


def test_frame_saves_the_stored_pixels_and_replaces_nothing(echoview, clinic):
    echoview("frame", clinic / "a1.dcm", 3, "out.png")
    assert np.array_equal(
        api.open_clip("out.png").frame(0), api.open_clip(clinic / "a1.dcm").frame(3)
    )
    assert "exists" in echoview("frame", clinic / "a1.dcm", 4, "out.png", expect=1).err
    assert "0 to 11" in echoview("frame", clinic / "a1.dcm", 12, "b.png", expect=1).err


def test_a_report_is_replaced_only_when_asked(echoview, clinic):
    command = ("report", clinic / "a1.dcm", "--out", "out")
    written = echoview(*command).out
    assert "--replace" in echoview(*command, expect=1).err
    assert echoview(*command, "--replace").out == written


def test_version_names_the_app_and_its_models(echoview):
    assert [line.split()[0] for line in echoview("--version").out.splitlines()] == [
        "EchoView",
        "exam",
        "view",
        "onsd",
        "sheath",
    ]


def test_training_without_torch_says_what_to_install(echoview, clinic, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "pip install" in echoview("train", "view", clinic, "--out", "x", expect=1).err


def test_ctrl_c_stops_a_command_cleanly(clinic, tmp_path):
    copies = [shutil.copy(clinic / "b1.dcm", tmp_path / f"{number}.dcm") for number in range(60)]
    with subprocess.Popen(
        [sys.executable, "-m", "echoview", "analyze", *copies],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=120)
    assert (process.returncode, err.strip()) == (130, "")
    assert len(out.splitlines()) < 59


@pytest.mark.skipif(
    sys.platform != "linux" or shutil.which("nvidia-smi") is not None,
    reason="reads /proc, and expects the ONNX engine",
)
@pytest.mark.parametrize("command", [("open", "--screenshot"), ("report", "--out")])
def test_a_full_run_opens_no_network_socket_and_needs_no_torch(
    clinic, tmp_path, command, monkeypatch
):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    done = python("-c", WATCH_SOCKETS, *command, tmp_path / "out.png", clinic)
    assert done.returncode == 0, done.stderr
    assert "NETWORK" not in done.stdout
    assert done.stdout.endswith("False 1\n")


def test_the_public_api_is_whole(clinic):
    assert set(api.__all__) >= {
        "Analysis",
        "Analyzer",
        "Clip",
        "EchoViewError",
        "find_files",
        "open_clip",
    }
    analysis = api.Analyzer().analyze(api.open_clip(api.find_files([clinic])[0].path))
    assert isinstance(analysis, api.Analysis)
    assert (analysis.exam, analysis.view.code) == ("echo", "A4C")

"""`analyze --scheduler local`: what a second worker gives, and that memory stays flat."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from tests.benchmarks.rows import Row
from tests.support import ROOT, write_small

_SHARE = float(os.environ.get("ECHOVIEW_BENCH_SHARE", 1))  # below 1, only to try these rows out
_WARMING = 4  # clips that are not timed, since each worker first loads its models


def _start(folder, workers, *flags, **options):
    command = ["-m", "echoview", "analyze", folder, "--json", "--scheduler", "local", *flags]
    return subprocess.Popen(
        [sys.executable, *map(str, command), "--workers", str(workers)], cwd=ROOT, **options
    )


def workers(inputs):
    count = round(40 * _SHARE)
    folder = inputs.copies(_WARMING + count)

    def timed(number):
        with _start(folder, number, stdout=subprocess.PIPE) as run:
            arrivals = [time.perf_counter() for _ in run.stdout]
        assert (run.returncode, len(arrivals)) == (0, _WARMING + count)
        return arrivals[-1] - arrivals[_WARMING - 1]

    work = f"Dask, {count} cines: two workers against one, without start-up"
    yield Row(work, timed(1), timed(2), "s", faster=1.6)


def memory(inputs):
    """Tiny clips, so that what is kept for each file is all that can grow."""
    source = write_small(inputs.folder / "tiny.dcm", frames=1)

    def peak_mb(count):
        out, peak = inputs.folder / f"{count}.json", 0
        with _start(inputs.copies(count, source), 2, "--out", out) as run:
            root = psutil.Process(run.pid)
            while run.poll() is None:
                with suppress(psutil.Error):
                    family = [root, *root.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                time.sleep(0.2)
        assert (run.returncode, len(out.read_text().splitlines())) == (0, count)
        return peak / 2**20

    few, many = round(500 * _SHARE), round(5000 * _SHARE)
    work = f"Dask, peak memory of all processes: {many:,} files against {few:,}"
    yield Row(work, peak_mb(few), peak_mb(many), "MB", at_most=1.15)

"""The frozen program's entry point."""

import os
import sys

from echoview.cli.start import main

if __name__ == "__main__":
    # A windowed program on Windows has no streams.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or sys.stdout
    main()

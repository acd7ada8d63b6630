"""Dask runs this in each local worker as it starts."""

import signal


def dask_setup(worker: object) -> None:
    """Ctrl+C reaches the workers too, and each would print a traceback. The command stops them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

"""How a run ends when something goes wrong: with a message, and never a traceback."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from echoview.errors import EchoViewError


@contextmanager
def failures_explained() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        from echoview.cli.options import complain
        from echoview.crashes import log_fault

        if isinstance(error, EchoViewError):
            complain(str(error))
        elif isinstance(error, OSError):
            complain(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.")
        elif os.environ.get("ECHOVIEW_DEBUG"):
            raise
        else:
            complain(log_fault(error))
        sys.exit(1)

from echoview.errors import EchoViewError


class MeasuringError(EchoViewError):
    """A shape gives no value. The message says what to do."""

"""Stopping cleanly."""

import signal
import time
from contextlib import suppress


def wait_until_stopped() -> None:
    """Returns on Ctrl-C or SIGTERM."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(3600)  # on Windows, Ctrl-C ends a sleep but not a wait on a lock

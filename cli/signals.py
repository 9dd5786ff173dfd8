"""Stopping cleanly."""

import signal
import time
from collections.abc import Callable
from contextlib import suppress

TEND_EVERY_S = 1


def wait_until_stopped(*chores: Callable[[], None]) -> None:
    """Returns on Ctrl-C or SIGTERM. Until then the chores are done every second."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while True:
            for chore in chores:
                chore()
            time.sleep(TEND_EVERY_S)  # on Windows, Ctrl-C ends a sleep but not a wait on a lock

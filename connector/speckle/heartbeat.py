"""Reports progress from within long loops."""

import time

from models.progress import Progress

REPORT_EVERY_S = 1.0


class Heartbeat:
    """Call it often. It reports the stage now and then, which is also how a job is cancelled."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._stage, self._share, self._due = "reading the model", 0.0, 0.0

    def begin(self, stage: str, share: float) -> None:
        self._stage, self._share, self._due = stage, share, 0.0
        self()

    def __call__(self) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + REPORT_EVERY_S
            self._progress(self._stage, self._share)

"""A job in a worker's hands: its progress, its heartbeat and its ways to end early."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy.orm import Session

from connector.speckle.people import Person, Role
from models.errors import Unavailable, WytheError
from models.progress import Progress
from service.access import Member
from service.leases import LeaseLost, later, write_under_lease
from service.runtime import Service
from service.tables import Job

REPORT_EVERY_S = 0.5


class Skip(Exception):
    """There is nothing to do, for the reason given."""


class GiveBack(BaseException):
    """The job goes back to the queue, and the attempt does not count against it."""


class RunningJob:
    def __init__(self, service: Service, row: Job, stopping: threading.Event) -> None:
        self.row = row
        self.stage: str | None = None
        self._service = service
        self._stopping = stopping
        self._share = 0.0
        self._timings: dict[str, float] = {}
        self._stage_started = self._started = time.monotonic()
        self._ended = threading.Event()
        self._lost = False

    @property
    def member(self) -> Member:
        """The job acts for whoever asked for it, whose role was checked then."""
        return Member(
            self.row.project_id, Person("", self.row.requested_by or "Wythe"), Role.CONTRIBUTOR
        )

    def progress(self, stage: str, share: float) -> None:
        """Also the place where a job learns that it must stop."""
        if self._lost:
            raise LeaseLost
        if self._stopping.is_set():
            raise GiveBack
        if self._is_overdue():
            minutes = self._service.settings.job_timeout_s / 60
            raise WytheError(f"The job was stopped after its limit of {minutes:g} minutes.")
        if stage != self.stage:
            self._close_stage()
        self.stage, self._share = stage, max(self._share, min(share, 1))

    def within(self, start: float, end: float) -> Progress:
        """For a step whose own progress, from 0 to 1, is this part of the job's."""
        return lambda stage, share: self.progress(stage, start + share * (end - start))

    @contextmanager
    def transaction(self, **values: Any) -> Iterator[Session]:
        """Commits only if this worker still holds the job, and renews its lease."""
        with self._service.transaction() as session:
            lease_until = later(self._service.settings.lease_s)
            write_under_lease(session, self.row, lease_until=lease_until, **values)
            yield session
        for name, value in values.items():
            setattr(self.row, name, value)

    def record(self, **values: Any) -> None:
        with self.transaction(**values):
            pass

    def timings(self) -> dict[str, float]:
        self._close_stage()
        return {stage: round(seconds, 3) for stage, seconds in self._timings.items()}

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        thread = threading.Thread(target=self._beat, name="heartbeat", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._ended.set()
            thread.join()

    def _beat(self) -> None:
        renew_every_s = self._service.settings.lease_s / 4
        told, renewed = (self.stage, self._share), time.monotonic()
        # A job that hangs past its limit loses its lease, so that its model is not blocked.
        while not self._ended.wait(min(REPORT_EVERY_S, renew_every_s)) and not self._is_overdue():
            state = self.stage, self._share
            if state == told and time.monotonic() - renewed < renew_every_s:
                continue
            try:
                with suppress(Unavailable):
                    self.record(stage=state[0], progress=state[1])
                    told, renewed = state, time.monotonic()
            except LeaseLost:
                self._lost = True
                return

    def _is_overdue(self) -> bool:
        return time.monotonic() - self._started > self._service.settings.job_timeout_s

    def _close_stage(self) -> None:
        moment, stage = time.monotonic(), self.stage or "starting"
        self._timings[stage] = self._timings.get(stage, 0) + moment - self._stage_started
        self._stage_started = moment

"""The database's tables. A change here needs a migration in service/migrations."""

import secrets
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Text,
    TypeDecorator,
    UniqueConstraint,
    text,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

# In place of a project id, for what a command creates without a model's address.
INSTALLATION = ""


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    return secrets.token_hex(6)


class UtcTime(TypeDecorator[datetime]):
    """SQLite forgets time zones, so times are stored in UTC without one."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class PlainText(TypeDecorator[str]):
    """PostgreSQL refuses the NUL character, which a name from a user's file can hold."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd")


class Row(DeclarativeBase):
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: PlainText,
        datetime: UtcTime,
        dict[str, Any]: JSON,
        list[str]: JSON,
    }


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    SKIPPED = "skipped"
    CANCELLED = "cancelled"


UNFINISHED = (State.QUEUED, State.RUNNING)


class Project(Row):
    __tablename__ = "projects"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    hook_secret: Mapped[str | None]  # encrypted
    hook_url: Mapped[str | None]  # set once Speckle has the hook
    served_at: Mapped[datetime | None]  # when a job of it last started, so that projects take turns


class Watch(Row):
    __tablename__ = "watches"
    __table_args__ = (UniqueConstraint("project_id", "model_id"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    project_id: Mapped[str] = mapped_column(ForeignKey("projects.id"))
    model_id: Mapped[str]
    model_name: Mapped[str]
    choices: Mapped[dict[str, Any]]
    since: Mapped[datetime | None]  # versions older than this are history, and are left alone
    poll_at: Mapped[datetime] = mapped_column(index=True)
    problem: Mapped[str | None]  # why the last poll failed
    created_by: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Job(Row):
    __tablename__ = "jobs"
    __table_args__ = (
        # The lock under which one model's results are published.
        Index(
            "one_running_per_lane",
            "lane",
            unique=True,
            sqlite_where=text("state = 'running'"),
            postgresql_where=text("state = 'running'"),
        ),
        Index("jobs_in_lane", "lane", "state", "source_created_at"),
        Index("jobs_waiting", "state", "queue", "due_at"),
        Index("jobs_of_project", "project_id", "created_at"),
    )

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    kind: Mapped[str]  # the module of workers/kinds that does it
    queue: Mapped[str]
    project_id: Mapped[str]
    request: Mapped[dict[str, Any]] = mapped_column(default=dict)
    requested_by: Mapped[str | None]

    model_id: Mapped[str | None]
    watch_id: Mapped[str | None]
    source_version_id: Mapped[str | None]
    source_created_at: Mapped[datetime | None]  # a webhook does not say; the next listing does
    key: Mapped[str | None] = mapped_column(unique=True)  # makes a repeated delivery harmless
    lane: Mapped[str | None]  # jobs of one lane run one at a time, oldest version first

    state: Mapped[str] = mapped_column(default=State.QUEUED)
    due_at: Mapped[datetime] = mapped_column(default=now)
    lease_until: Mapped[datetime | None]
    attempts: Mapped[int] = mapped_column(default=0)  # a worker's writes must name the current one
    crashes: Mapped[int] = mapped_column(default=0)
    setbacks: Mapped[int] = mapped_column(default=0)

    stage: Mapped[str | None]
    progress: Mapped[float] = mapped_column(default=0)
    timings: Mapped[dict[str, Any]] = mapped_column(default=dict)
    message: Mapped[str | None]  # why it failed, was skipped or waits
    result: Mapped[dict[str, Any]] = mapped_column(default=dict)
    staged: Mapped[list[str]] = mapped_column(default=list)  # roots that may have been published
    version_id: Mapped[str | None]

    created_at: Mapped[datetime] = mapped_column(default=now)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class StoredEstimate(Row):
    """What a job worked out. It counts once the job has succeeded, and never changes after."""

    __tablename__ = "estimates"
    __table_args__ = (Index("estimates_of_model", "project_id", "model_id"),)

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"), primary_key=True)
    project_id: Mapped[str]
    model_id: Mapped[str]
    model_name: Mapped[str]
    configuration: Mapped[dict[str, Any]]
    summary: Mapped[dict[str, Any]] = mapped_column(deferred=True)
    content: Mapped[bytes] = mapped_column(deferred=True)


class Asset(Row):
    """One immutable version of a rate book, classifier, forecaster, code list or data set."""

    __tablename__ = "assets"
    __table_args__ = (UniqueConstraint("project_id", "kind", "name", "number"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    project_id: Mapped[str]
    kind: Mapped[str]
    name: Mapped[str]
    number: Mapped[int]
    facts: Mapped[dict[str, Any]]
    content: Mapped[bytes] = mapped_column(deferred=True)
    sha256: Mapped[str]
    created_by: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    promoted_at: Mapped[datetime | None]  # the version promoted last is the one in use
    deleted_at: Mapped[datetime | None]

    @property
    def title(self) -> str:
        return f"{self.name} v{self.number}"


class StoredFile(Row):
    """An upload or a job's output. In the database, so that workers share no disk."""

    __tablename__ = "files"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    project_id: Mapped[str] = mapped_column(index=True)
    name: Mapped[str]
    size: Mapped[int | None] = mapped_column(BigInteger)  # set when the last part is in
    created_at: Mapped[datetime] = mapped_column(default=now)


class FilePart(Row):
    __tablename__ = "file_parts"

    file_id: Mapped[str] = mapped_column(
        ForeignKey("files.id", ondelete="CASCADE"), primary_key=True
    )
    number: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class StoredDecision(Row):
    """One step in the history of a wall type. The last step says what holds."""

    __tablename__ = "decisions"
    # Two people who decide at once take the same step number, and the second is refused.
    __table_args__ = (UniqueConstraint("project_id", "system", "type_name", "step"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    project_id: Mapped[str]
    system: Mapped[str]
    type_name: Mapped[str]
    step: Mapped[int]
    decision: Mapped[dict[str, Any]]  # empty after an undo that leaves the type undecided
    decided_by: Mapped[str]
    decided_by_id: Mapped[str]
    decided_at: Mapped[datetime] = mapped_column(default=now)


class Sign(Row):
    """When a part of the service last showed that it is alive."""

    __tablename__ = "signs"

    part: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[datetime]


class BrowserSession(Row):
    """Someone who has signed in to the pages. The cookie itself is not stored."""

    __tablename__ = "sessions"

    key_hash: Mapped[str] = mapped_column(primary_key=True)
    token: Mapped[str]  # encrypted
    refresh_token: Mapped[str | None]  # encrypted; a personal token has none
    notice: Mapped[str | None]  # for the next page to show
    expires_at: Mapped[datetime] = mapped_column(index=True)

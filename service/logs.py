"""One JSON object per line, with the id of the job that the line belongs to."""

import logging
from contextvars import ContextVar
from datetime import UTC, datetime

import orjson

job_id: ContextVar[str | None] = ContextVar("job_id", default=None)

# httpx logs signed download addresses, and Celery a line for every prompt.
QUIET = ("httpx", "celery", "kombu", "alembic")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "job": job_id.get(),
            "message": record.getMessage(),
            "traceback": record.exc_info and self.formatException(record.exc_info),
        }
        return orjson.dumps({key: value for key, value in line.items() if value}).decode()


def start_logging(level: int = logging.INFO) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=level, handlers=[handler], force=True)
    for name in QUIET:
        logging.getLogger(name).setLevel(max(level, logging.WARNING))

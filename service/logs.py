"""One JSON object per line, with the id of the job that the line belongs to."""

import json
import logging
import re
from contextvars import ContextVar
from datetime import UTC, datetime

from pydantic import SecretStr

from service.settings import Settings

job_id: ContextVar[str | None] = ContextVar("job_id", default=None)

# httpx logs signed download addresses, and Celery a line for every prompt.
QUIET = ("httpx", "celery", "kombu", "alembic")
_CREDENTIALS = (r"(?<=Bearer )[\w.-]+", r"(?<=://)[^/\s]+(?=@)")


class JsonLines(logging.Formatter):
    """Wythe logs no secret, but a library's error might quote one."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        secrets = [value for _, value in settings if isinstance(value, SecretStr) and value]
        known = [re.escape(secret.get_secret_value()) for secret in secrets]
        self._secret = re.compile("|".join([*known, *_CREDENTIALS]))

    def format(self, record: logging.LogRecord) -> str:
        traceback = self.formatException(record.exc_info) if record.exc_info else ""
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "job": job_id.get(),
            "message": self._secret.sub("***", record.getMessage()),
            "traceback": self._secret.sub("***", traceback),
        }
        return json.dumps({key: value for key, value in line.items() if value})


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(settings))
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in QUIET:
        logging.getLogger(name).setLevel(logging.WARNING)

"""Signs of life, by which one process knows that another is running."""

from datetime import timedelta

from sqlalchemy import update

from service.database import insert_unless_there
from service.runtime import Service
from service.tables import Sign, now

SCHEDULER = "scheduler"
SHOW_EVERY_S = 3
FRESH = timedelta(seconds=10)


def show_life(service: Service, part: str) -> None:
    with service.transaction() as session:
        if not insert_unless_there(session, Sign, part=part, seen_at=now()):
            session.execute(update(Sign).filter_by(part=part).values(seen_at=now()))


def is_alive(service: Service, part: str) -> bool:
    with service.transaction() as session:
        sign = session.get(Sign, part)
    return sign is not None and now() - sign.seen_at < FRESH

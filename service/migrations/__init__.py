"""Alembic migrations. `upgrade.REVISION` names the newest."""

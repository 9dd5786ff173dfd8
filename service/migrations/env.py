"""Alembic's entry point. It works on the connection that `upgrade.py` hands it."""

from alembic import context

from service.tables import Row

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Row.metadata,
    render_as_batch=True,  # SQLite alters a table by copying it
)
with context.begin_transaction():
    context.run_migrations()

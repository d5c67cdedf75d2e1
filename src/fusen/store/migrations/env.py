"""Alembic's entry point. `Database` passes in a connection whose transaction spans the whole upgrade."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="bbj_bot_schema")
with context.begin_transaction():
    context.run_migrations()

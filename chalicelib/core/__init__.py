"""Settings, clock, database, migrations, the task outbox and storage."""

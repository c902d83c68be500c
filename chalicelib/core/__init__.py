"""Settings, clock, database, migrations, HTTP and storage."""

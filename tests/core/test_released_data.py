"""Each file in released/ is a `db:backup` of a small synthetic installation of that version."""

import hashlib
from pathlib import Path

import psycopg
import pytest

from chalicelib.core import schema
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.core.settings import Settings
from chalicelib.local.backup import load
from tests.support.collector import Collector

BACKUPS = sorted(Path(__file__).parent.glob("released/*.dump"))

COLUMNS = """
    select table_name, string_agg(quote_ident(column_name), ', ' order by ordinal_position)
    from information_schema.columns join pg_tables on tablename = table_name
    where table_schema = 'public' and table_name <> 'schema_migrations' group by 1
"""

# Partitions are made as data arrives, so they are no part of the shape.
SHAPE = """
    with own as (
        select oid, relname from pg_class
        where relnamespace = 'public'::regnamespace and not relispartition)
    select relname, attname || ' ' || format_type(atttypid, atttypmod) || ' ' || attnotnull
    from own join pg_attribute on attrelid = own.oid where attnum > 0 and not attisdropped
    union all select relname, pg_get_indexdef(indexrelid)
        from own join pg_index on indrelid = own.oid
    union all select relname, conname from own join pg_constraint on conrelid = own.oid
        where conparentid = 0
    union all select relname, pg_get_triggerdef(t.oid)
        from own join pg_trigger t on tgrelid = own.oid where not tgisinternal
    union all select 'function', signature from installed_functions where not retired
    union all select enumtypid::regtype::text, enumlabel from pg_enum
"""


@pytest.fixture(params=BACKUPS, ids=lambda path: path.stem)
def released(request, new_database, clock):
    url = new_database("template0")
    load(url, request.param)
    rt = Runtime(Settings(database_url=url), clock)
    yield rt
    rt.database.close()


def test_every_released_version_has_the_backup_that_it_wrote():
    """A new release adds a line. A backup made again would no longer be that release's data."""
    digests = {path.stem: hashlib.sha256(path.read_bytes()).hexdigest() for path in BACKUPS}
    assert digests == {
        "0.1.0": "b0864369c7df23cd25f4eab65b9cfe7520d7a2c0c4617641efb069490ae30bcb",
        "0.2.0": "9e69abca3f817e26bbbf70ab990e62c80fc1ba867aa8ed4e553563cf4fec4584",
    }


def test_migrating_keeps_every_row(released):
    columns = dict(released.db.execute(COLUMNS).fetchall())

    def rows():
        query = "select array(select row({})::text from {} order by 1)"
        return {t: scalar(released.db, query.format(columns[t], t)) for t in columns}

    before = rows()
    assert before["social_profile_daily_metrics"] and before["youtube_video_daily_metrics"]
    schema.migrate(released.db)
    assert rows() == before


def test_migrating_gives_the_shape_of_a_new_database(released, new_database):
    """It would not if a released migration had been edited."""
    schema.migrate(released.db)
    with psycopg.connect(new_database()) as new:
        assert set(released.db.execute(SHAPE)) == set(new.execute(SHAPE))


def test_each_of_its_functions_is_replaced_or_retired(released):
    schema.migrate(released.db)
    unknown = """
        select oid::regprocedure::text from pg_proc where pronamespace = 'public'::regnamespace
        except select signature from installed_functions"""
    assert released.db.execute(unknown).fetchall() == []


def test_its_tokens_and_open_jobs_still_work(released, clock):
    schema.migrate(released.db)
    clock.now = scalar(released.db, "select max(created_at) from collector_jobs")
    assert Collector(released, token="7|released").drain()[0] == "waiting"


def test_its_dead_profiles_still_count_against_no_collector(released):
    schema.migrate(released.db)
    excused = "select bool_and(is_about_profile) from collector_failures where error_code = %s"
    assert scalar(released.db, excused, ["not_found"])

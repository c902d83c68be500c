"""docs/schema.md, read from the catalogue of a migrated database."""

import tempfile
from pathlib import Path

import psycopg

from chalicelib.core import schema
from chalicelib.local.postgres import EmbeddedPostgres
from tests.support.markdown import GENERATED, table
from tests.support.table_writes import PACKAGE, find_writes, tables_of

_COLUMNS = """
    select attname, format_type(atttypid, atttypmod), concat_ws(', ',
        case when attnotnull then 'not null' end,
        case when attidentity <> '' then 'identity' end,
        case when attgenerated = '' then 'default `' else 'generated as `' end
            || pg_get_expr(adbin, adrelid) || '`')
    from pg_attribute left join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)
    where attrelid = %s::regclass and attnum > 0 and not attisdropped order by attnum
"""

_RULES = """
    with this as (select %s::regclass as id)
    select 0, 'PARTITION BY ' || pg_get_partkeydef(id) from this
    where pg_get_partkeydef(id) is not null
    union all select 1, pg_get_constraintdef(oid, true) from pg_constraint, this
    where conrelid = id and contype in ('p', 'u', 'f', 'c', 'x') and conparentid = 0
    union all select 2, regexp_replace(pg_get_indexdef(indexrelid, 0, true), ' ON .* USING', '')
    from pg_index, this
    where indrelid = id and not exists (
        select from pg_constraint where conindid = indexrelid and conrelid = id)
    union all select 3, pg_get_triggerdef(oid, true) from pg_trigger, this
    where tgrelid = id and not tgisinternal
    order by 1, 2
"""

_VIEWS = "select viewname from pg_views where schemaname = current_schema() order by 1"

_TYPES = """
    select typname, case typtype
        when 'e' then (select string_agg(enumlabel, ', ' order by enumsortorder)
                       from pg_enum where enumtypid = type.oid)
        else concat_ws(' ', format_type(typbasetype, typtypmod), (
            select string_agg(pg_get_constraintdef(oid, true), ' ' order by conname)
            from pg_constraint where contypid = type.oid)) end
    from pg_type type where typnamespace = 'public'::regnamespace and typtype in ('e', 'd')
    order by 1
"""

_FUNCTIONS = """
    select proname || '(' || pg_get_function_arguments(oid) || ')', pg_get_function_result(oid)
    from pg_proc where pronamespace = 'public'::regnamespace order by proname, 1
"""


def schema_page(db):
    def columns(relation):
        rows = [(f"`{name}`", *rest) for name, *rest in db.execute(_COLUMNS, [relation])]
        return table(("Column", "Type", "Notes"), *rows)

    def code(query):
        return [[f"`{cell}`" for cell in row] for row in db.execute(query)]

    db.execute("set time zone 'UTC'")  # Times in definitions are shown in the session's zone.
    tables = tables_of(db)
    writes = find_writes(PACKAGE, tables)
    parts = [
        "# Database schema",
        GENERATED,
        "A table's owner is the one package in `chalicelib/` that writes it. Any package may read "
        "it. [Changing the schema](migrations.md) describes upgrades.",
        "## Tables",
    ]
    for name in sorted(tables):
        owners = sorted({f"`{write.package}`" for write in writes if write.table == name})
        rules = "\n".join(f"- `{' '.join(rule.split())}`" for _, rule in db.execute(_RULES, [name]))
        parts += [f"### {name}", f"Owner: {', '.join(owners)}.", columns(name), rules]
    parts.append("## Views")
    for (name,) in db.execute(_VIEWS).fetchall():
        parts += [f"### {name}", columns(name)]
    parts += ["## Types", table(("Type", "Values"), *code(_TYPES))]
    parts += ["## Functions", table(("Function", "Returns"), *code(_FUNCTIONS))]
    return "\n\n".join(filter(None, parts)) + "\n"


def page_of_a_new_database():
    with (
        tempfile.TemporaryDirectory() as home,
        EmbeddedPostgres(Path(home)).running() as server,
        psycopg.connect(server.url, autocommit=True) as db,
    ):
        schema.migrate(db)
        return schema_page(db)

"""Stores creators. Their values are text by the field's id, and None empties one."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic_core import from_json, to_json

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import id_array

_NEW_IDS = "select array(select nextval('creators_id_seq') from generate_series(1, %s))"
_STORED = "select id, name, fields::text from creators where id = any(%s::bigint[])"

# It inserts a creator that has been handed over since it was read.
_UPDATE = """
    insert into creators as old (id, workspace_id, name, fields)
    select * from jsonb_to_recordset(%s::jsonb)
        as changed (id bigint, workspace_id bigint, name text, fields jsonb)
    on conflict (id) do update set name = excluded.name, fields = old.fields || excluded.fields
"""
_UPDATES_AT_ONCE = 1000

_DELETE_EMPTIED = """
    delete from creators where id = any(%s::bigint[])
      and not exists (select from watchers where creator_id = creators.id)
      and not exists (select from import_items where creator_id = creators.id and status < 'done')
"""

_DELETE_ABANDONED = """
    delete from creators
    where not exists (select from watchers where creator_id = creators.id)
      and not exists (select from import_items where creator_id = creators.id)
"""

_SET_CREATOR = """
    update watchers set creator_id = %s where workspace_id = %s and social_profile_id = %s
"""

Values = dict[str, str | None]


@dataclass(slots=True, eq=False)
class Creator:
    id: int  # 0 until it is stored.
    workspace_id: int
    name: str | None
    fields: Values


def insert(rt: Runtime, creators: list[Creator]) -> None:
    """Store new creators, and give them their ids."""
    ids = scalar(rt.db, _NEW_IDS, [len(creators)])
    with rt.db.cursor().copy("copy creators (id, workspace_id, name, fields) from stdin") as copy:
        for each, id in zip(creators, ids, strict=True):
            each.id = id
            copy.write_row((each.id, each.workspace_id, each.name, to_json(each.fields).decode()))


def update(rt: Runtime, creators: list[Creator]) -> None:
    """Set their names and these values. Other values stay."""
    for start in range(0, len(creators), _UPDATES_AT_ONCE):
        rt.db.execute(_UPDATE, [to_json(creators[start : start + _UPDATES_AT_ONCE]).decode()])


def stored(rt: Runtime, ids: Iterable[int]) -> dict[int, tuple[str | None, Values]]:
    """Names and values by id."""
    rows = rt.db.execute(_STORED, [id_array(ids)], prepare=False).fetchall()
    return {id: (name, from_json(values)) for id, name, values in rows}


def create_for(rt: Runtime, workspace_id: int, profile_id: int) -> int:
    """Give a watcher a creator of its own."""
    creator = Creator(0, workspace_id, None, {})
    insert(rt, [creator])
    rt.db.execute(_SET_CREATOR, [creator.id, workspace_id, profile_id])
    return creator.id


def delete_emptied(rt: Runtime, ids: Iterable[int]) -> None:
    rt.db.execute(_DELETE_EMPTIED, [id_array(ids)], prepare=False)


def delete_abandoned(rt: Runtime) -> None:
    """A creator whose accounts all failed is kept as long as the import, which may be retried."""
    rt.db.execute(_DELETE_ABANDONED)

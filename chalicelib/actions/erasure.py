"""Erases all that is stored about a profile, and keeps it from being imported again."""

import re

from chalicelib.access.viewers import Viewer
from chalicelib.actions import exports
from chalicelib.actions.models import Done, Id
from chalicelib.actions.profiles import find_profile
from chalicelib.actions.tracking import hold_profile
from chalicelib.analytics.boards.refresh import request_refresh
from chalicelib.analytics.forgetting import forget_profile
from chalicelib.collectors.handles import cancel_open_job
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.links import Link, find_links
from chalicelib.profiles import changes, creators
from chalicelib.profiles.file_deletion import delete_files

_NAMES = """
    select external_id, array_remove(handle || array(
        select handle from earlier_handles where social_profile_id = profile.id), null)
    from social_profiles profile where id = %s
"""

# Each package takes the profile out of its own tables, which have no foreign key to it.
_FORGET_TRACES = (
    "select forget_jobs(%(platform)s, %(handles)s, %(external_id)s, %(mention)s)",
    "select forget_set_aside_readings(%(platform)s, %(external_id)s, %(mention)s)",
    "select forget_in_audit_log(%(id)s, %(mention)s)",
    "select forget_in_alerts(%(mention)s)",
    "select forget_in_command_output(%(word)s)",
)

_FORGET_IMPORT_ITEMS = "select forget_import_items(%s, %s, %s, %s)"

_ERASED = """
    select id from social_profiles
    where sanitized_at is not null and platform::text = coalesce(%(platform)s, platform::text)
      and (external_id = %(text)s or id = profile_id_by_any_handle(platform, lower(%(text)s)))
"""


def erase(rt: Runtime, profile_id: int) -> None:
    """What stays is a marker with what identifies the profile, and its earlier handles as bars."""
    with rt.db.transaction():
        platform, handle, _ = hold_profile(rt, profile_id)
        ((external_id, handles),) = rt.db.execute(_NAMES, [profile_id])
        for each in handles:
            cancel_open_job(rt, platform.name, each, "The profile was erased.")
        files = changes.lock_picture(rt, profile_id) + platform.reads(rt).lock_files(profile_id)
        _forget_traces(rt, profile_id, platform.name, external_id, handles)
        kept_handle = handle if platform.key_column == "handle" else None
        changes.replace_with_marker(rt, profile_id, kept_handle)
        forget_profile(rt, profile_id, platform.name)
        request_refresh(rt, "profile_erased")
        delete_files(rt, files + exports.withdraw_all(rt))


def _forget_traces(
    rt: Runtime, profile_id: int, platform: str, external_id: str | None, handles: list[str]
) -> None:
    names = [*handles, external_id] if external_id else handles
    if not names:
        return
    # A dot may be part of a handle, or end the sentence.
    any_name = "(" + "|".join(map(re.escape, names)) + r")(?![\w-]|\.\w)"
    values = {
        "id": profile_id,
        "platform": platform,
        "external_id": external_id,
        "handles": handles,
        # A bare handle may be an ordinary word, so text that is rewritten needs an @ or a link.
        "mention": rf"(@|(?<=[\w]/)){any_name}",
        "word": rf"(?<![\w.]){any_name}",
    }
    for statement in _FORGET_TRACES:
        rt.db.execute(statement, values)
    references = names + [f"@{handle}" for handle in handles]
    items = rt.db.execute(_FORGET_IMPORT_ITEMS, [platform, references, profile_id, rt.now()])
    # These creators may never have had a watcher, whose deletion would take them along.
    creators.delete_emptied(rt, {creator_id for (creator_id,) in items if creator_id})


def find_erased(rt: Runtime, text: str) -> int:
    """The id of the erased profile that bars this link, handle or platform's id."""
    link = next(iter(find_links(text)), None)
    platform, name = link if isinstance(link, Link) else (None, text.strip().removeprefix("@"))
    profile_id: int | None = scalar(rt.db, _ERASED, {"platform": platform, "text": name})
    if profile_id is None:
        raise PostboxError(f"No erased profile bars {text}.")
    return profile_id


def lift_bar(viewer: Viewer, id: Id) -> Done:
    """Let an erased profile be imported again, under any handle that it had. Its data stays gone"""
    with viewer.rt.db.transaction():
        lock_queueing(viewer.rt)
        find_profile(viewer, id)
        if not changes.delete_marker(viewer.rt, id):
            raise PostboxError("This profile is not erased, so there is no bar to lift.")
    return Done(message=f"Lifted the bar of erased profile {id}. It can be imported again.")

"""Importing handles, and reading what came of it."""

from chalicelib.actions.imports import list_imports
from chalicelib.actions.scope import command_line
from chalicelib.imports.choices import Choices
from chalicelib.imports.lists import read_list
from chalicelib.imports.runs import import_profiles


def import_handles(rt, *handles, workspace="default"):
    profiles, _ = read_list("\n".join(f"instagram.com/{h}" for h in handles).encode(), Choices())
    return import_profiles(rt, profiles, workspace)


def progress(rt):
    """Each run's state, total, done and failed, oldest first."""
    return list_imports(command_line(rt)).pick(("state", "total", "done", "failed"))[::-1]


def watched(rt):
    """Pairs of a workspace's name and a handle or channel id."""
    query = """
        select w.name, coalesce(p.external_id, p.handle) from watchers
        join workspaces w on w.id = workspace_id join social_profiles p on p.id = social_profile_id
    """
    return set(rt.db.execute(query))

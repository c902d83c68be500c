"""Storing rosters without a file, and reading them back."""

from chalicelib.actions.fields import WorkspaceFilter
from chalicelib.actions.rosters import list_roster
from chalicelib.actions.scope import command_line
from chalicelib.imports.entries import Entry, ProfileList
from chalicelib.imports.runs import import_profiles
from chalicelib.platforms.links import Link, Unusable


def _account(word):
    if word == "?":
        return Unusable(word, "this is not a handle")
    is_channel = word.startswith(("@", "UC")) or "/" in word
    return Link("youtube" if is_channel else "instagram", word)


def row(accounts, creator="", workspace="", **values):
    """Accounts are words: "ann" is on Instagram, "@ann" on YouTube, and "?" is unusable."""
    return [_account(word) for word in accounts.split()], creator, workspace, values


def store(rt, *rows, workspace="default", **options):
    fields = list(dict.fromkeys(name for *_, values in rows for name in values))
    entries = [
        Entry(line, *start, tuple(values.get(name, "") for name in fields))
        for line, (*start, values) in enumerate(rows, 2)
    ]
    profiles = ProfileList(entries, fields, any(entry.creator for entry in entries))
    return import_profiles(rt, profiles, workspace, **options)


def creators(rt, workspace="default"):
    return list_roster(command_line(rt), WorkspaceFilter(workspace=workspace)).first(500)


def roster(rt, workspace="default"):
    """Each creator's name and fields by their accounts' handles, in the order of the platforms."""
    return {
        " ".join(each.label.lstrip("@") for each in creator.accounts): (
            creator.name,
            creator.fields,
        )
        for creator in creators(rt, workspace)
    }

"""Changes to a roster: a creator's name and fields, and who is watched how often."""

from datetime import date
from decimal import Decimal
from typing import Any

from pydantic import Field, StrictFloat, StrictInt, model_validator

from chalicelib.access.viewers import Viewer
from chalicelib.actions import tracking
from chalicelib.actions.fields import hold_rosters
from chalicelib.actions.models import Done, Id
from chalicelib.actions.profiles import find_profile
from chalicelib.actions.rosters import Membership, memberships, show_creator
from chalicelib.actions.scope import workspace_in_sight
from chalicelib.analytics.boards.refresh import request_refresh
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.fields import Model, ShortText, Text
from chalicelib.core.runtime import Runtime
from chalicelib.profiles import creators, fields, watchers
from chalicelib.profiles.workspaces import existing_workspace


class CreatorChange(Model):
    """The audit log keeps neither names nor values, which an erasure could not take from it."""

    name: Text | None = Field(None, exclude=True, description="Empty or null takes it away.")
    fields: dict[str, str | StrictInt | StrictFloat | None] = Field(
        default_factory=dict,
        exclude=True,
        description="Values by the field's name. Empty or null clears one, and the others stay.",
    )

    @model_validator(mode="before")
    @classmethod
    def _from_form(cls, values: Any) -> Any:
        """A form sends each box with what it first held, and only those that differ are set.

        So a save does not undo what someone else has changed in another box meanwhile.
        """
        if not (isinstance(values, dict) and "whole_form" in values):
            return values
        boxes = {key.removeprefix("was.") for key in values if key.startswith(("was.", "field."))}
        changed = [box for box in sorted(boxes) if values.get(box) != values.get(f"was.{box}")]
        change: dict[str, Any] = {
            "fields": {
                box.removeprefix("field."): values.get(box) for box in changed if box != "name"
            }
        }
        if values.get("name") != values.get("was.name"):
            change["name"] = values.get("name")
        return change


class InWorkspace(Model):
    workspace: ShortText = Field(description="It must exist.")


class ProfileFields(CreatorChange, InWorkspace):
    pass


class Daily(InWorkspace):
    daily: bool = True
    until: date | None = Field(None, description="The last such day, in UTC. Null is without end.")


def change_creator(viewer: Viewer, id: Id, change: CreatorChange) -> Done:
    """Set a creator's name, or some of their fields"""
    with viewer.rt.db.transaction():
        hold_rosters(viewer.rt)
        workspace_id = existing_workspace(viewer.rt, show_creator(viewer, id).workspace)
        return _change(viewer.rt, workspace_id, id, change)


def set_profile_fields(viewer: Viewer, id: Id, change: ProfileFields) -> Done:
    """Set the name or fields of a profile's creator in one workspace"""
    rt = viewer.rt
    with rt.db.transaction():
        hold_rosters(rt)
        member = _membership(viewer, id, change.workspace)
        creator_id = member.creator_id or creators.create_for(rt, member.workspace_id, id)
        return _change(rt, member.workspace_id, creator_id, change)


def _change(rt: Runtime, workspace_id: int, creator_id: int, change: CreatorChange) -> Done:
    name, _ = creators.stored(rt, [creator_id])[creator_id]
    changed, values = [], {}
    if "name" in change.model_fields_set:
        name = written("The name", "text", change.name)
        changed.append("the name")
    its_fields = fields.fields_of(rt, workspace_id)
    for field_name, value in change.fields.items():
        field = named_field(its_fields, field_name)
        values[str(field.id)] = written(field.name, field.kind, value)
        changed.append(field.name)
    if not changed:
        raise UsageError("There is nothing to save. Change the name or a field.")
    creators.update(rt, [creators.Creator(creator_id, workspace_id, name, values)])
    return Done(message=f"Saved {', '.join(changed)}.")


def named_field(its_fields: dict[str, fields.Field], name: str) -> fields.Field:
    if (field := its_fields.get(name.lower())) is None:
        raise UsageError(f"This workspace has no field {name[:100]!r}. Create it first.")
    return field


def written(what: str, kind: fields.Kind, value: str | float | None) -> str | None:
    """A value as it is stored."""
    text = format(Decimal(str(value)), "f") if isinstance(value, int | float) else value
    if not (text := (text or "").strip()):
        return None
    if problem := fields.why_unstorable(text):
        raise UsageError(f"{what} {problem}.")
    if not fields.fits(kind, text):
        raise UsageError(f"{what} takes {fields.EXPECTED[kind]}.")
    return text


def watch_profile(viewer: Viewer, id: Id, change: InWorkspace) -> Done:
    """Add a profile to a workspace that exists. Its tracking is resumed if it had stopped"""
    rt = viewer.rt
    with rt.db.transaction():
        tracking.hold_profile(rt, find_profile(viewer, id).id)
        profile, workspace_id = find_profile(viewer, id), _workspace(viewer, change.workspace)
        if profile.state == "blocked":
            raise PostboxError("This profile is blocked. Unblock it first.")
        if any(each.workspace_id == workspace_id for each in memberships(viewer, id)):
            raise PostboxError("The profile is in this workspace already.")
        watchers.resume_tracking(rt, [id])
        watchers.add_watchers(rt, workspace_id, [id])
        request_refresh(rt, "watchers_joined")
    return Done(message=f"Added {profile.label} to {change.workspace}.")


def set_daily(viewer: Viewer, id: Id, change: Daily) -> Done:
    """Have a watched profile read every day, for good or until a date, or end that"""
    rt, profile = viewer.rt, find_profile(viewer, id)
    until = change.until if change.daily else None
    require_future(rt, until)
    workspace_id = _membership(viewer, id, change.workspace).workspace_id
    watchers.set_daily(rt, workspace_id, [id], change.daily, until)
    if not change.daily:
        return Done(message=f"{profile.label} is no longer daily in {change.workspace}.")
    message = f"{profile.label} is daily in {change.workspace}{f' until {until}' if until else ''}."
    if profile.state != "tracked":
        message += f" That has no effect while it is {profile.state}."
    return Done(message=message)


def require_future(rt: Runtime, until: date | None) -> None:
    if until and until < rt.today():
        raise UsageError(f"{until} is over. The last day must be {rt.today()} or later.")


def _workspace(viewer: Viewer, name: str) -> int:
    workspace_id = workspace_in_sight(viewer, name)
    assert workspace_id is not None
    return workspace_id


def _membership(viewer: Viewer, profile_id: int, workspace: str) -> Membership:
    workspace_id = _workspace(viewer, workspace)
    for each in memberships(viewer, find_profile(viewer, profile_id).id):
        if each.workspace_id == workspace_id:
            return each
    raise PostboxError("The profile is not in this workspace.")

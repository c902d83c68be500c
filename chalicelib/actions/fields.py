"""A workspace's fields, and who sees them."""

from pydantic import Field as Described

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done, Id
from chalicelib.actions.scope import workspace_in_sight
from chalicelib.actions.workspaces import find_workspace
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model, ShortText
from chalicelib.core.runtime import Runtime
from chalicelib.imports.items import lock_settling
from chalicelib.profiles import fields
from chalicelib.profiles.fields import Kind

Value = str | int | float

_FIELDS = """
    select field.*, w.name as workspace
    from fields_in_sight(%(staff)s) field join workspaces w on w.id = workspace_id
"""

_SHARED = "Whether read tokens see it."


class WorkspaceFilter(Model):
    workspace: ShortText | None = None


class Field(Model):
    id: int
    workspace_id: int
    workspace: str
    name: str
    kind: Kind
    shared: bool = Described(description=_SHARED)


class NewField(Model):
    name: ShortText
    kind: Kind = "text"
    shared: bool = Described(False, description=_SHARED)


class FieldChange(Model):
    name: ShortText | None = None
    kind: Kind | None = Described(None, description="Every stored value must fit it.")
    shared: bool | None = Described(None, description=_SHARED)


def is_staff(viewer: Viewer) -> bool:
    """Whether the viewer sees fields that are not shared."""
    return viewer.is_admin


def sight(viewer: Viewer, workspace: str | None) -> dict[str, object]:
    """The parameters `staff` and `workspace_id` of the queries that show fields."""
    return {"staff": is_staff(viewer), "workspace_id": workspace_in_sight(viewer, workspace)}


def hold_rosters(rt: Runtime) -> None:
    """Until the transaction ends, no import changes a creator or a field."""
    lock_queueing(rt)
    lock_settling(rt)


def list_fields(viewer: Viewer, filters: WorkspaceFilter) -> Query[Field]:
    """List the workspaces' fields. A read token sees the shared ones"""
    listing = Query(Field, viewer.rt, _FIELDS, "id", {"staff": is_staff(viewer)})
    return listing.only(workspace_id=workspace_in_sight(viewer, filters.workspace))


def create_field(viewer: Viewer, id: Id, new: NewField) -> Done:
    """Give a workspace a field"""
    rt, name = viewer.rt, fields.field_name(new.name)
    with rt.db.transaction():
        hold_rosters(rt)
        workspace = find_workspace(viewer, id)
        fields.require_room(len(fields.fields_of(rt, id)) + 1)
        fields.set_shared(rt, fields.create(rt, id, name, new.kind), new.shared)
    return Done(message=f"{workspace.name} has the field {name}. {_who_sees(new.shared)}")


def change_field(viewer: Viewer, id: Id, change: FieldChange) -> Done:
    """Rename a field, change its kind, or share it with read tokens"""
    rt = viewer.rt
    if not change.model_dump(exclude_none=True):
        raise UsageError("Give a name, a kind or shared.")
    with rt.db.transaction():
        hold_rosters(rt)
        field = _find(viewer, id)
        if change.name is not None:
            fields.rename(rt, id, fields.field_name(change.name))
        if change.kind not in (None, field.kind):
            fields.set_kind(rt, field.workspace_id, id, change.kind or field.kind)
        if change.shared is not None:
            fields.set_shared(rt, id, change.shared)
        field = _find(viewer, id)
    return Done(message=f"{field.name} is a {field.kind} field. {_who_sees(field.shared)}")


def delete_field(viewer: Viewer, id: Id) -> Done:
    """Delete a field with all its values"""
    with viewer.rt.db.transaction():
        hold_rosters(viewer.rt)
        field = _find(viewer, id)
        fields.delete(viewer.rt, field.workspace_id, id)
    return Done(message=f"Deleted the field {field.name} of {field.workspace}.")


def _find(viewer: Viewer, id: int) -> Field:
    return list_fields(viewer, WorkspaceFilter()).only(id=id).one("field")


def _who_sees(shared: bool) -> str:
    return "Read tokens see it." if shared else "Only staff see it."

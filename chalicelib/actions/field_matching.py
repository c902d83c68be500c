"""Filtering and sorting profiles by their creators' fields, where the viewer may see those.

With several workspaces in sight, a name can stand for a field in each. Any of them may match.
"""

from collections.abc import Iterator

from psycopg.sql import SQL, Composable, Literal

from chalicelib.access.viewers import Viewer
from chalicelib.actions.fields import is_staff
from chalicelib.actions.profile_filters import FIELD_TESTS
from chalicelib.core.refusals import Invalid
from chalicelib.profiles import fields

_NAMED = """
    select id, workspace_id, name, kind::text from fields_in_sight(%s)
    where workspace_id = coalesce(%s, workspace_id)
"""

_VALUES = SQL("""
    select social_profile_id, {value} as value
    from creators join watchers on creator_id = creators.id
    where creators.workspace_id = {workspace} and watchers.workspace_id = {workspace}
""")
_MATCHES = SQL("select social_profile_id from ({values}) own where value {test} {other}")
_ONE_EACH = SQL("select social_profile_id, {pick}(value) as value from ({values}) own group by 1")

_WRITTEN = SQL("(fields ->> {})")
# Dates are written so that their text is in their order.
_COMPARABLE = {"number": "{}::numeric", "date": '{} collate "C"', "text": 'lower({}) collate "C"'}


def conditions(
    viewer: Viewer, workspace_id: int | None, tests: dict[str, str]
) -> Iterator[Composable]:
    """Conditions on a profile `p`, for parameters such as `min_field.Fee`."""
    for parameter, text in tests.items():
        prefix, _, name = parameter.partition(".")
        test = FIELD_TESTS[f"{prefix}."]
        named = _named(viewer, workspace_id, name, parameter)
        if test != "=" and not (named := [each for each in named if each[2] != "text"]):
            raise _invalid(parameter, "Only a number or a date has a range")
        matches = [
            _MATCHES.format(
                values=_values(field_id, workspace, kind),
                test=SQL(test),
                other=SQL(_COMPARABLE[kind]).format(text),
            )
            for field_id, workspace, kind in named
            if fields.fits(kind, text)
        ]
        if not matches:
            raise _invalid(parameter, f"This field takes {fields.EXPECTED[named[0][2]]}")
        yield SQL("p.id in ({})").format(SQL(" union all ").join(matches))


def sort_values(
    viewer: Viewer, workspace_id: int | None, name: str, descends: bool
) -> tuple[Composable, Composable]:
    """A query for each profile's `value`, and a value of the same type for those that have none."""
    named = _named(viewer, workspace_id, name, "sort")
    kind: fields.Kind = "number" if all(each[2] == "number" for each in named) else "text"
    values = SQL(" union all ").join(_values(id, workspace, kind) for id, workspace, _ in named)
    if len(named) > 1:
        values = _ONE_EACH.format(pick=SQL("max" if descends else "min"), values=values)
    if kind == "number":
        return values, Literal(0)
    # The value goes into the next page's address, which must stay short.
    shortened = "select social_profile_id, left(value, 50) as value from ({}) whole"
    return SQL(shortened).format(values), Literal("")


def _named(
    viewer: Viewer, workspace_id: int | None, name: str, parameter: str
) -> list[tuple[int, int, fields.Kind]]:
    """A private field is refused in the same words as one that does not exist."""
    in_sight = viewer.rt.db.execute(_NAMED, [is_staff(viewer), workspace_id])
    named = [(id, owner, kind) for id, owner, own, kind in in_sight if own.lower() == name.lower()]
    if not named:
        raise _invalid(parameter, "There is no such field")
    return named


def _values(field_id: int, workspace_id: int, kind: fields.Kind) -> Composable:
    value = SQL(_COMPARABLE[kind]).format(_WRITTEN.format(str(field_id)))
    return _VALUES.format(value=value, workspace=workspace_id)


def _invalid(parameter: str, reason: str) -> Invalid:
    message = f"{parameter[:120]}: {reason}."
    return Invalid(message, {parameter: [message]})

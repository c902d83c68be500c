"""The search box, as conditions on a profile `p` and its row of roster_figures `f`."""

from psycopg.sql import SQL, Composable

from chalicelib.core.database import containing, scalar
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.links import Link, find_links, parse_handle
from chalicelib.profiles.columns import id_array
from chalicelib.profiles.identity import once_named

_MOST_WORDS = 10

# A link to a video or a user's page names a profile only if a list has named it that way.
_LINKED = """
    select coalesce(
        (select id from profile_by_key(%(platform)s, %(reference)s)),
        (select id from social_profiles
         where coalesce(handle, external_id, '') = ltrim(%(reference)s, '@')
           and handle is not null and platform = %(platform)s
         order by last_scraped_at desc nulls last limit 1),
        profile_id_by_any_handle(%(platform)s, ltrim(%(reference)s, '@')),
        (select social_profile_id from watchers
         where strpos(%(reference)s, '/') > 0 and %(reference)s = any(listed_as)
           and workspace_id = coalesce(%(workspace)s, workspace_id) limit 1))
"""

_BY_HANDLE = SQL("starts_with(f.plain_handle, {}) or f.social_profile_id = any({}::bigint[])")

# The copy has the names of every workspace, so a hit is checked against those in sight.
_BY_NAME = SQL("""
    f.plain_title like all({words}) or f.plain_creators like all({words}) and exists (
        select from watchers w join creators c on c.id = creator_id
        where w.social_profile_id = f.social_profile_id and plain_text(c.name) like all({words})
          and w.workspace_id = coalesce({workspace}, w.workspace_id) offset 0)
""")


def exact_link(text: str) -> Link | None:
    """The profile that the text names beyond doubt, by a link or by a platform's own id."""
    link = (find_links(text) or [parse_handle(text, None)])[0]
    return link if isinstance(link, Link) else None


def search_condition(rt: Runtime, workspace_id: int | None, text: str) -> Composable:
    if link := exact_link(text):
        found = scalar(rt.db, _LINKED, link._asdict() | {"workspace": workspace_id})
        return SQL("p.id = {}").format(found)
    plain = _plain(rt, text)
    formerly = once_named(rt, text.removeprefix("@").lower())
    by_handle = _BY_HANDLE.format(plain.removeprefix("@"), id_array(formerly))
    if text.startswith("@"):
        return SQL("({})").format(by_handle)
    words = [containing(word) for word in plain.split(maxsplit=_MOST_WORDS) or [text]]
    return SQL("({} or {})").format(by_handle, _BY_NAME.format(words=words, workspace=workspace_id))


def title_condition(rt: Runtime, text: str) -> Composable:
    return SQL("f.plain_title like {}").format(containing(_plain(rt, text)))


def _plain(rt: Runtime, text: str) -> str:
    """A text of nothing but accents stays as it is, or it would match everything."""
    return str(scalar(rt.db, "select plain_text(%s)", [text]) or text)

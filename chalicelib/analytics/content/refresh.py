"""content:refresh: brings content_figures up to date, a profile at a time."""

import json

from psycopg.sql import SQL, Identifier

from chalicelib.analytics.content.figures import figures_of
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.work.run import Run

_FIGURES = (
    *("kind", "published_at", "read_at", "view_count", "like_count", "comment_count"),
    *("engagement_rate", "score", "shelf", "stale_on"),
    *("views_gained", "gained_since", "gained_until", "gain_estimated", "gain_partial"),
    *("outlier_multiple", "outlier_basis", "outlier_age_days", "usual_views"),
)

_REQUEST = "insert into content_refresh_requests select unnest(%s::bigint[])"

_STALE = "select array(select distinct social_profile_id from content_figures where stale_on <= %s)"

_REQUESTED = """
    select array(select distinct social_profile_id from content_refresh_requests
        where social_profile_id > %s order by 1)
"""

# Most rows are of old videos that have not changed, and are not written.
_STORE = SQL("""
    merge into content_figures stored
    using jsonb_populate_recordset(null::content_figures, %(rows)s::jsonb) fresh
    on stored.social_profile_id = %(profile)s and stored.content_id = fresh.content_id
    when matched and ({stored}) is distinct from ({fresh}) then update set ({names}) = ({fresh})
    when not matched then insert (social_profile_id, content_id, {names})
        values (%(profile)s, fresh.content_id, {fresh})
""").format(
    names=SQL(", ").join(map(Identifier, _FIGURES)),
    stored=SQL(", ").join(Identifier("stored", name) for name in _FIGURES),
    fresh=SQL(", ").join(Identifier("fresh", name) for name in _FIGURES),
)

_DELETE_OTHERS = """
    delete from content_figures
    where social_profile_id = %s and content_id not in (select unnest(%s::text[]))
"""


def request_refresh(rt: Runtime, profile_ids: list[int]) -> None:
    """For changes that the triggers in requests.sql do not see."""
    rt.db.execute(_REQUEST, [profile_ids])


def refresh_content(run: Run, force: bool) -> None:
    rt = run.rt
    if run.cursor is None:
        request_refresh(rt, scalar(rt.db, _STALE, [rt.today()]))
        if force:
            request_refresh(rt, scalar(rt.db, "select array(select id from social_profiles)"))
    profile_ids = scalar(rt.db, _REQUESTED, [run.cursor or 0])
    with run.console.progress("Profiles", len(profile_ids)) as advance:
        for profile_id in profile_ids:
            with rt.db.transaction():
                run.counts.update(profiles=1, changed=_refresh_profile(rt, profile_id))
                run.save_cursor(profile_id)
            advance(1)
            if profile_id != profile_ids[-1]:
                run.pause_if_out_of_time()
    profiles, changed = run.counts["profiles"], run.counts["changed"]
    run.console.result(f"Refreshed {profiles:,} profiles; {changed:,} videos and posts changed.")


def _refresh_profile(rt: Runtime, profile_id: int) -> int:
    # An erasure or a merge ends first, and leaves nothing to copy, or else waits for this.
    rt.db.execute("select from social_profiles where id = %s for key share", [profile_id])
    # The requests go before anything is read, so a change that comes too late keeps its own.
    rt.db.execute("delete from content_refresh_requests where social_profile_id = %s", [profile_id])
    rows = list(figures_of(rt, profile_id))
    gone = rt.db.execute(_DELETE_OTHERS, [profile_id, [row["content_id"] for row in rows]])
    values = {"profile": profile_id, "rows": json.dumps(rows, default=str)}
    return gone.rowcount + rt.db.execute(_STORE, values).rowcount

"""Ends what was waiting for tasks that have been discarded."""

from typing import Any

from chalicelib.core.runtime import Runtime

_REASON = "The task for it died and was discarded."

# Another import may have asked for the same account with a task of its own.
_FAIL_IMPORT_ROWS = """
    with stranded as (
        select unnest(%(references)s::text[]) as reference
        except select jsonb_array_elements_text(payload -> 'references') from tasks
    )
    select items, settle_import_items(platform, nobody, 'discarded', %(reason)s, %(now)s) from (
        select platform, count(*) as items, jsonb_object_agg(reference, null::bigint) as nobody
        from import_items join stranded using (reference) where status < 'done' group by platform
    ) waiting
"""

_FAIL_EXPORTS = """
    update exports set finished_at = %(now)s, error = %(reason)s
    where id = any(%(exports)s::uuid[]) and finished_at is null
"""


def abandon(rt: Runtime, payloads: list[dict[str, Any]]) -> int:
    """Call it once the tasks are deleted. Return how many import rows have failed."""
    values = {
        "references": [each for payload in payloads for each in payload.get("references", ())],
        "exports": [payload["export_id"] for payload in payloads if "export_id" in payload],
        "reason": _REASON,
        "now": rt.now(),
    }
    rt.db.execute(_FAIL_EXPORTS, values)
    return sum(items for items, _ in rt.db.execute(_FAIL_IMPORT_ROWS, values, prepare=False))

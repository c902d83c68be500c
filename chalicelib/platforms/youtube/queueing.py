"""Channels are read through the API, by tasks that each take up to 50."""

from collections.abc import Iterator

from psycopg.sql import SQL

from chalicelib.platforms.interface import Duty, ImportRun, NoSpareCapacity, Reads
from chalicelib.platforms.youtube import importing, waits
from chalicelib.platforms.youtube.api import quota
from chalicelib.platforms.youtube.api.keys import NO_KEY, configured_keys
from chalicelib.platforms.youtube.api.reserve import spare_units
from chalicelib.platforms.youtube.batches import IDS_PER_CALL, batches
from chalicelib.platforms.youtube.queues import CHANNEL_QUEUE, PRIORITY_CHANNEL_QUEUE
from chalicelib.profiles.columns import id_array
from chalicelib.profiles.known import Known
from chalicelib.work.tasks import enqueue
from chalicelib.work.waits import About, Wait, wake

_CHANNELS_PER_QUOTA_CHECK = 100

# Once a day, so that a channel that is gone costs one try. Only an outage earns another.
_TO_QUEUE = SQL("""
    select id, has_priority from ({duty}) duty
    where is_due and not exists (
        select from youtube_channel_updates
        where social_profile_id = duty.id and date = %(today)s and outcome <> 'unavailable')
    order by last_scraped_at nulls first, id
""")

_NOTE_PLANNED = """
    insert into youtube_channel_updates (social_profile_id, date) select unnest(%s::bigint[]), %s
    on conflict (social_profile_id) do update set date = excluded.date, outcome = 'queued'
"""

# An import's task does not say how many channels it holds, and counts as one.
_BACKLOG = """
    select coalesce(sum(channels) filter (where queue = %(priority)s), 0),
        coalesce(sum(channels) filter (where queue = %(regular)s), 0)
    from tasks, coalesce(jsonb_array_length(payload -> 'profile_ids'), 1) channels
    where status <> 'dead' and queue in (%(priority)s, %(regular)s)
"""

_LOCK_FILES = """
    select thumbnail_keys(video) from youtube_videos video
    where social_profile_id = %s order by id for update
"""


class YouTubeReads(Reads):
    standing = "youtube_standing"
    unit = "updates"
    duty_summary = "{queued} YouTube channels, {priority} with priority"

    def why_off(self) -> str | None:
        return None if configured_keys(self.rt) else NO_KEY

    def obstacle(self) -> Wait | None:
        return waits.obstacle(self.rt)

    def waits(self, about: About) -> list[Wait]:
        return waits.waits(self.rt, about)

    def queue_duty(self, duty: Duty, dry_run: bool) -> dict[str, int]:
        query, values = _TO_QUEUE.format(duty=duty.query), duty.values | {"today": self.rt.today()}
        due = self.rt.db.execute(query, values, prepare=False).fetchall()
        priority = [profile_id for profile_id, has_priority in due if has_priority]
        regular = [profile_id for profile_id, has_priority in due if not has_priority]
        if not dry_run:
            self.rt.db.execute(_NOTE_PLANNED, [id_array(priority + regular), values["today"]])
            self._queue_updates(PRIORITY_CHANNEL_QUEUE, priority)
            self._queue_updates(CHANNEL_QUEUE, regular)
        return {"queued": len(due), "priority": len(priority)}

    def queue_first(self, profile_ids: list[int]) -> None:
        for batch in batches(profile_ids):
            payload = {"profile_ids": batch, "again": True}
            if not wake(self.rt, PRIORITY_CHANNEL_QUEUE, "update_channels", payload):
                enqueue(self.rt, PRIORITY_CHANNEL_QUEUE, "update_channels", [payload])

    def backlog(self) -> tuple[int, int]:
        queues = {"priority": PRIORITY_CHANNEL_QUEUE, "regular": CHANNEL_QUEUE}
        priority, regular = self.rt.database.fetch(_BACKLOG, queues)
        return priority, regular

    def bonus_batches(self, candidates: list[int]) -> Iterator[list[int]]:
        promised = 0  # Calls. The ledger learns of them only when their tasks run.
        for chunk in batches(candidates, _CHANNELS_PER_QUOTA_CHECK):
            limit, left = quota.pool_quota(self.rt, "shared")
            floor = limit * self.rt.settings.bonus_scraping_min_quota_percent // 100
            calls = min(left - floor, spare_units(self.rt)) - promised
            if calls <= 0:
                raise NoSpareCapacity("The rest of YouTube's quota is kept for duty work.")
            affordable = chunk[: calls * IDS_PER_CALL]
            promised += len(batches(affordable))
            yield affordable

    def queue_bonus(self, profile_ids: list[int]) -> None:
        self._queue_updates(CHANNEL_QUEUE, profile_ids, optional=True)

    def known(self, references: list[str]) -> dict[str, Known]:
        return importing.known_channels(self.rt, references)

    def queue_import(self, run: ImportRun, unknown: list[str], known: dict[str, Known]) -> None:
        importing.queue_look_ups(self.rt, unknown)
        if known:
            profile_ids = {reference: profile.profile_id for reference, profile in known.items()}
            importing.start_video_syncs(self.rt, profile_ids)

    def lock_files(self, profile_id: int) -> list[str]:
        videos = self.rt.db.execute(_LOCK_FILES, [profile_id])
        return [key for (keys,) in videos for key in keys if key]

    def _queue_updates(self, queue: str, profile_ids: list[int], **options: bool) -> None:
        payloads = ({"profile_ids": batch, **options} for batch in batches(profile_ids))
        enqueue(self.rt, queue, "update_channels", payloads)

"""An installation shaped unlike the other benchmarks': skewed, wordy and bloated."""

from contextlib import contextmanager

from chalicelib.access import tokens

# Each title is some 300 bytes in four scripts. Half of all watchers are in the first workspace.
_FILL = """
    insert into workspaces (name, created_at)
    select 'Agência 東京 ' || n, now() from generate_series(1, 100) n;

    insert into social_profiles
        (platform, handle, external_id, title, profile_data, last_scraped_at, created_at)
    select case when mod(n, 2) = 0 then 'youtube' else 'instagram' end::platform,
        left(md5(n::text), 20), case when mod(n, 2) = 0 then 'UC' || left(md5(n::text), 22) end,
        repeat('Ünïcödé 日本語 العربية 🎬 ', 7) || n, jsonb_build_object('bio', repeat('長い', 60)),
        now() - make_interval(days => 1 + mod(n / 2, 3)), now() - interval '40 days'
    from generate_series(1, {profiles}) n;

    insert into watchers (workspace_id, social_profile_id, created_at)
    select least(100, 2000 / (1 + (hashint8(id) & 1999)) + 1) - 1 + (mod(id, 2000) = 0)::integer,
        id, now()
    from social_profiles;

    insert into social_profile_daily_metrics
        (social_profile_id, date, taken_at, followers_count, following_count, post_count)
    select id, at::date, at, 1e9 / (1 + (hashint8(id) & 1048575)) * (1 - step / 500.0), id, step
    from generate_series(11, 0, -1) step, social_profiles,
        lateral (select last_scraped_at - make_interval(days => 3 * step) as at) taken;

    insert into youtube_video_syncs
        (social_profile_id, video_tracking_start_date, first_sync_at, last_sync_at)
    select id, current_date - 30, now() - interval '30 days', now() - interval '1 day'
    from social_profiles where platform = 'youtube' and mod(id, 100) = 0;

    update social_profiles set pro_enabled = true where mod(id, 200) = 0;

    insert into youtube_videos (social_profile_id, video_id, title, published_at, created_at,
        duration_seconds, view_count, like_count, comment_count, taken_by_first_sync)
    select social_profile_id, left(md5(social_profile_id || '/' || n), 11),
        repeat('Vidéo 動画 🎥 ', 8), now() - n * interval '19 hours', now() - interval '30 days',
        30 + mod(n * 97, 900), 1e6 / n, 1e4 / n, 100, true
    from youtube_video_syncs,
        generate_series(1, case when mod(social_profile_id, 2000) = 0 then 1500 else 40 end) n;

    select ensure_video_reading_months(current_date - 5, current_date);

    insert into youtube_video_daily_metrics
    select id, current_date - age, view_count - age * mod(id, 50), like_count, comment_count
    from generate_series(4, 1, -1) age, youtube_videos where view_count > 200;

    insert into collector_jobs (created_at, source, job_type, priority, handle, payload)
    select now(), 'instagram', 'daily_scrape', 10, handle, jsonb_build_object(
        'job_type', 'daily_scrape', 'social_profile_id', id,
        'input_url', 'https://www.instagram.com/' || handle || '/')
    from social_profiles where platform = 'instagram';

    analyze
"""

# A fifth of the line, from its head: what an hour of a busy fleet leaves behind.
_CHURN = """
    update collector_jobs set status = 'leased', lease_expires_at = now(), attempts = 1,
        collector_client_id = (select id from collector_clients limit 1)
    where id in (select id from collector_jobs order by position limit {profiles} / 10);

    update collector_jobs set lease_expires_at = null, finished_at = now(),
        status = case when mod(position, 20) = 0 then 'failed' else 'completed' end::job_status
    where status = 'leased';

    analyze collector_jobs
"""


@contextmanager
def awkward_installation(rt, profiles):
    """Fill the database, and keep a snapshot open so that the queue's dead rows stay."""
    tokens.issue(rt, "earlier", "collector")
    rt.db.execute(_FILL.format(profiles=profiles))
    rt.db.execute("vacuum")
    with rt.database.connect() as forgotten:
        forgotten.execute("begin isolation level repeatable read; select 1 from users")
        rt.db.execute(_CHURN.format(profiles=profiles))
        yield

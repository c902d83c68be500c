-- Stores a reading under its UTC day. Of two readings of one day, the one taken later wins.
-- The caller keeps social_profiles.last_scraped_at, in the update that it makes anyway.
create or replace function store_reading(
    p_profile bigint, p_taken_at timestamptz, p_client uuid, p_followers bigint,
    p_following bigint, p_posts bigint, p_videos bigint, p_views bigint, p_raw jsonb
) returns void language plpgsql as $$
begin
    insert into social_profile_daily_metrics as reading (
        social_profile_id, date, taken_at, collector_client_id,
        followers_count, following_count, post_count, video_count, view_count, daily_raw)
    values (
        p_profile, (p_taken_at at time zone 'UTC')::date, p_taken_at, p_client,
        p_followers, p_following, p_posts, p_videos, p_views, p_raw)
    on conflict (social_profile_id, date) do update set
        taken_at = excluded.taken_at, collector_client_id = excluded.collector_client_id,
        followers_count = excluded.followers_count, following_count = excluded.following_count,
        post_count = excluded.post_count, video_count = excluded.video_count,
        view_count = excluded.view_count, daily_raw = excluded.daily_raw
    where reading.taken_at <= excluded.taken_at;
end $$;

-- Whatever replaces a collector's reading, or is one, may turn out to be wrong and be voided.
create or replace function keep_replaced_reading() returns trigger language plpgsql as $$
begin
    perform set_aside_as_replaced(old, greatest(old.taken_at, new.taken_at));
    return null;
end $$;

create or replace trigger reading_replaced after update of taken_at on social_profile_daily_metrics
    for each row when (old.collector_client_id is distinct from new.collector_client_id
        or old.collector_client_id is not null and old.followers_count <> new.followers_count)
    execute function keep_replaced_reading();

create or replace function set_aside_as_replaced(
    reading social_profile_daily_metrics, p_now timestamptz
) returns void language sql as $$
    insert into set_aside_readings (
        social_profile_id, state, reason, set_aside_at, date, taken_at, collector_client_id,
        followers_count, following_count, post_count, video_count, view_count, daily_raw)
    values (
        reading.social_profile_id, 'replaced', 'Another reading of this day took its place.', p_now,
        reading.date, reading.taken_at, reading.collector_client_id, reading.followers_count,
        reading.following_count, reading.post_count, reading.video_count, reading.view_count,
        reading.daily_raw)
$$;

-- Where a reading came from. Imported history counts as taken at the very start of its day.
create or replace function reading_source(p_client uuid, p_taken_at timestamptz)
returns text language sql stable as $$
    select case when p_client is not null then 'collector'
        when (p_taken_at at time zone 'UTC')::time = '00:00' then 'history_file'
        else 'platform_api' end
$$;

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

-- Where a reading came from. Imported history counts as taken at the very start of its day.
create or replace function reading_source(p_client uuid, p_taken_at timestamptz)
returns text language sql stable as $$
    select case when p_client is not null then 'collector'
        when (p_taken_at at time zone 'UTC')::time = '00:00' then 'history_file'
        else 'platform_api' end
$$;

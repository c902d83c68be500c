-- Returns the profile's id, or null for a blocked or erased channel.
create or replace function store_youtube_channel(
    p_channel jsonb, p_track boolean, p_now timestamptz
) returns bigint language plpgsql as $$
declare
    v_id text := p_channel ->> 'external_id';
    v_counts jsonb := p_channel -> 'counts';
    v_profile social_profiles;
begin
    -- An upsert would draw an id for every reading.
    insert into social_profiles (platform, external_id, tracking_enabled, created_at)
    select 'youtube', v_id, false, p_now
    where not exists (select from social_profiles where platform = 'youtube' and external_id = v_id)
    on conflict do nothing;

    update social_profiles set
        title = coalesce(p_channel ->> 'title', title),
        handle = coalesce(p_channel ->> 'handle', handle),
        canonical_url = 'https://www.youtube.com/channel/' || v_id,
        thumbnail_url = coalesce(p_channel ->> 'thumbnail_url', thumbnail_url),
        profile_data = p_channel -> 'profile_data',
        tracking_enabled = tracking_enabled or p_track,
        last_scraped_at = greatest(
            last_scraped_at, case when tracking_enabled or p_track then p_now end),
        not_found_days = 0, last_not_found_on = null, missing_since = null
    where platform = 'youtube' and external_id = v_id and blocked_at is null and sanitized_at is null
    returning * into v_profile;

    if v_profile.tracking_enabled then
        perform
            store_reading(
                v_profile.id, p_now, null, (v_counts ->> 'followers_count')::bigint, null, null,
                (v_counts ->> 'video_count')::bigint, (v_counts ->> 'view_count')::bigint, v_counts),
            request_picture_copy(
                v_profile.id, v_profile.thumbnail_url, v_profile.thumbnail_copied_url, p_now);
        update youtube_channel_updates set outcome = 'read'
        where social_profile_id = v_profile.id and date = (p_now at time zone 'UTC')::date;
    end if;
    return v_profile.id;
end $$;

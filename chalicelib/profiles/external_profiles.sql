-- Stores what a platform says about the profile with p_details' external_id, and a reading if the
-- profile is tracked. A new one is untracked unless p_track is set. A blocked or erased one is
-- left alone, and the row that is returned for it is null.
create or replace function store_external_profile(
    p_platform platform, p_details jsonb, p_track boolean, p_now timestamptz
) returns social_profiles language plpgsql as $$
declare
    v_id text := p_details ->> 'external_id';
    v_counts jsonb := p_details -> 'counts';
    v_profile social_profiles;
begin
    -- An upsert would draw an id for every reading.
    insert into social_profiles (platform, external_id, tracking_enabled, created_at)
    select p_platform, v_id, false, p_now
    where not exists (select from social_profiles where platform = p_platform and external_id = v_id)
    on conflict do nothing;

    update social_profiles p set
        title = coalesce(p_details ->> 'title', title),
        handle = coalesce(p_details ->> 'handle', handle),
        canonical_url = p_details ->> 'canonical_url',
        thumbnail_url = coalesce(p_details ->> 'thumbnail_url', thumbnail_url),
        profile_data = p_details -> 'profile_data',
        tracking_enabled = tracking_enabled or p_track,
        last_scraped_at = greatest(
            last_scraped_at, case when tracking_enabled or p_track then p_now end),
        not_found_days = 0, last_not_found_on = null, missing_since = null
    where platform = p_platform and external_id = v_id and is_visible(p)
    returning * into v_profile;

    if v_profile.tracking_enabled then
        perform
            store_reading(
                v_profile.id, p_now, null, (v_counts ->> 'followers_count')::bigint,
                (v_counts ->> 'following_count')::bigint, (v_counts ->> 'post_count')::bigint,
                (v_counts ->> 'video_count')::bigint, (v_counts ->> 'view_count')::bigint, v_counts),
            request_picture_copy(
                v_profile.id, v_profile.thumbnail_url, v_profile.thumbnail_copied_url, p_now);
    end if;
    return v_profile;
end $$;

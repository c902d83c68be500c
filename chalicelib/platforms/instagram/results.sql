create or replace function store_instagram_result(
    p_client uuid, p_handle text, p_result jsonb, p_now timestamptz
) returns void language plpgsql as $$
declare
    v_profile bigint;
    v_copied_url text;
begin
    loop
        update social_profiles set
            title = p_result ->> 'title',
            canonical_url = p_result ->> 'canonical_url',
            profile_type = p_result ->> 'profile_type',
            is_private = (p_result -> 'is_private')::boolean,
            is_verified = (p_result -> 'is_verified')::boolean,
            profile_data = coalesce(nullif(p_result -> 'profile_data', 'null'), profile_data),
            thumbnail_url = coalesce(nullif(p_result ->> 'thumbnail_url', ''), thumbnail_url),
            last_scraped_at = greatest(last_scraped_at, p_now),
            not_found_days = 0, last_not_found_on = null, missing_since = null
        where platform = 'instagram' and handle = p_handle and sanitized_at is null
        returning id, thumbnail_copied_url into v_profile, v_copied_url;
        exit when found;
        -- An upsert would draw an id for every reading.
        insert into social_profiles (platform, handle, created_at)
        values ('instagram', p_handle, p_now) on conflict do nothing;
        if not found and exists (
            select from social_profiles
            where platform = 'instagram' and handle = p_handle and sanitized_at is not null
        ) then
            return;  -- Erased while the job was out: it stays erased.
        end if;
    end loop;

    perform
        store_reading(
            v_profile, p_now, p_client, (p_result ->> 'followers_count')::bigint,
            (p_result ->> 'following_count')::bigint, (p_result ->> 'post_count')::bigint,
            null, null, nullif(p_result -> 'daily_raw', 'null')),
        request_picture_copy(v_profile, p_result ->> 'thumbnail_url', v_copied_url, p_now);
end $$;

-- The setting keeps plans that were cached while the tables were small on their indexes.
create or replace function complete_instagram_job(
    p_client uuid, p_job uuid, p_handle text, p_result jsonb, p_now timestamptz
) returns text language plpgsql set enable_seqscan = off as $$
declare
    v_outcome text := complete_job(p_client, p_job, p_handle, p_result, p_now);
begin
    if v_outcome = 'completed' then
        perform store_instagram_result(p_client, p_handle, p_result, p_now);
    end if;
    return v_outcome;
end $$;

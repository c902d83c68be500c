-- Collectors know a profile by its platform and handle.

-- The expression is that of the index social_profiles_name, which serves every platform.
create or replace function profile_id_of(p_platform platform, p_handle text)
returns bigint language sql stable as $$
    select id from social_profiles
    where coalesce(handle, external_id, '') = p_handle and platform = p_platform
$$;

create or replace function profile_id_by_account(p_platform platform, p_external_id text)
returns bigint language sql stable as $$
    select id from social_profiles where platform = p_platform and external_id = p_external_id
$$;

-- The handle in a collector's result, as Postbox writes handles.
create or replace function handle_in(p_result jsonb) returns text language sql immutable as $$
    select lower(btrim(p_result ->> 'handle', E'@ \t\r\n'))
$$;

-- Creates the profile unless one has the handle. Whoever had the handle before has it no longer.
create or replace function ensure_profile(p_platform platform, p_handle text, p_now timestamptz)
returns bigint language plpgsql as $$
begin
    -- An upsert alone would draw an id on every call.
    if profile_id_of(p_platform, p_handle) is null then
        insert into social_profiles (platform, handle, created_at)
        values (p_platform, p_handle, p_now) on conflict do nothing;
        delete from earlier_handles where platform = p_platform and handle = p_handle;
    end if;
    return profile_id_of(p_platform, p_handle);
end $$;

-- p_queued_at is when the job that has now failed for good was queued.
create or replace function note_failed_job(p_profile bigint, p_queued_at timestamptz)
returns void language sql as $$
    update social_profiles set failed_job_at = p_queued_at where id = p_profile
$$;

-- Stores a collector's result as the profile's details and the day's reading, and creates the
-- profile if it is new. Details that the result lacks stay as they were.
-- Returns the profile's id, or null if it was erased while the job was out.
create or replace function store_result(
    p_platform platform, p_handle text, p_client uuid, p_result jsonb, p_now timestamptz
) returns bigint language plpgsql as $$
declare
    v_profile bigint;
    v_external_id text;
    v_copied_url text;
begin
    loop
        update social_profiles set
            title = coalesce(p_result ->> 'title', title),
            canonical_url = p_result ->> 'canonical_url',
            profile_type = coalesce(p_result ->> 'profile_type', profile_type),
            is_private = (p_result -> 'is_private')::boolean,
            is_verified = coalesce((p_result -> 'is_verified')::boolean, is_verified),
            profile_data = coalesce(nullif(p_result -> 'profile_data', 'null'), profile_data),
            biography = coalesce(p_result #>> '{profile_data,biography}', biography),
            category = coalesce(p_result #>> '{profile_data,category}', category),
            website = coalesce(p_result #>> '{profile_data,website}', website),
            thumbnail_url = coalesce(nullif(p_result ->> 'thumbnail_url', ''), thumbnail_url),
            last_scraped_at = greatest(last_scraped_at, p_now),
            not_found_days = 0, last_not_found_on = null, missing_since = null
        where coalesce(handle, external_id, '') = p_handle and platform = p_platform
          and sanitized_at is null
        returning id, external_id, thumbnail_copied_url into v_profile, v_external_id, v_copied_url;
        exit when found;
        v_profile := ensure_profile(p_platform, p_handle, p_now);
        if exists (select from social_profiles where id = v_profile and sanitized_at is not null) then
            return null;
        end if;
    end loop;

    if v_external_id is null and p_result ->> 'external_id' is not null then
        update social_profiles set external_id = p_result ->> 'external_id'
        where id = v_profile and not exists (
            select from social_profiles
            where platform = p_platform and external_id = p_result ->> 'external_id');
    end if;

    perform
        store_reading(
            v_profile, p_now, p_client, (p_result ->> 'followers_count')::bigint,
            (p_result ->> 'following_count')::bigint, (p_result ->> 'post_count')::bigint,
            null, null, nullif(p_result -> 'daily_raw', 'null')),
        request_picture_copy(v_profile, p_result ->> 'thumbnail_url', v_copied_url, p_now);
    return v_profile;
end $$;

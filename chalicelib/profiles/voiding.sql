-- Call after readings of these profiles were voided or restored. Where that changed which reading
-- is the newest, the profile counts as last read at that one, so a voided one is due again. It also
-- takes back that reading's details, if the result of its job is still kept.
create or replace function follow_newest_readings(p_profiles bigint[], p_now timestamptz)
returns void language plpgsql set plan_cache_mode = force_custom_plan as $$
declare
    v_changed bigint[];
    v_profile social_profiles;
begin
    with changed as (
        update social_profiles profile set last_scraped_at = newest.taken_at
        from unnest(p_profiles) chosen (id) left join newest_reading(chosen.id) newest on true
        where profile.id = chosen.id and last_scraped_at is distinct from newest.taken_at
        returning profile.id
    )
    select array_agg(id) into v_changed from changed;

    -- A detail that the result lacks is emptied, since it may have come with the voided reading.
    for v_profile in
        update social_profiles profile set
            title = result ->> 'title', canonical_url = result ->> 'canonical_url',
            profile_type = result ->> 'profile_type',
            is_private = (result ->> 'is_private')::boolean,
            is_verified = (result ->> 'is_verified')::boolean,
            profile_data = nullif(result -> 'profile_data', 'null'),
            biography = result #>> '{profile_data,biography}',
            category = result #>> '{profile_data,category}',
            website = result #>> '{profile_data,website}',
            thumbnail_url = coalesce(nullif(result ->> 'thumbnail_url', ''), profile.thumbnail_url)
        from unnest(v_changed) changed (id), newest_reading(changed.id) newest, lateral (
            select result from collector_jobs job
            where finished_at = newest.taken_at and collector_client_id = newest.collector_client_id
              and profile_id_of(job.source, job.handle) = changed.id
              and (result ->> 'followers_count')::bigint = newest.followers_count
            order by position desc limit 1) job
        where profile.id = changed.id
        returning profile.*
    loop
        perform request_picture_copy(
            v_profile.id, v_profile.thumbnail_url, v_profile.thumbnail_copied_url, p_now);
    end loop;
end $$;

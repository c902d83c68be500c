-- Call after readings of these profiles were voided or restored. Where that changed which reading
-- is the newest, the profile counts as last read at that one, so a voided one is due again. It also
-- takes back that reading's details, if the result of its job is still kept.
create or replace function follow_newest_readings(p_profiles bigint[], p_now timestamptz)
returns void language plpgsql set plan_cache_mode = force_custom_plan as $$
declare
    v record;
begin
    for v in
        with changed as (
            update social_profiles profile set last_scraped_at = newest.taken_at
            from unnest(p_profiles) chosen (id) left join newest_reading(chosen.id) newest on true
            where profile.id = chosen.id and last_scraped_at is distinct from newest.taken_at
            returning profile.id, platform, handle, taken_at, collector_client_id
        )
        select changed.id, job.result from changed, lateral (
            select result from collector_jobs
            where finished_at = taken_at and source = platform and handle = changed.handle
              and collector_client_id = changed.collector_client_id and result is not null
            order by position desc limit 1) job
    loop
        -- Storing details keeps the old ones that a result lacks, and those may be the wrong ones.
        update social_profiles set title = null, profile_type = null, is_verified = null,
            profile_data = null, biography = null, category = null, website = null
        where id = v.id;
        perform store_details_tmp(v.id, v.result, p_now);
    end loop;
end $$;

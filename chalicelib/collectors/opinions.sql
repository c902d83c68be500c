-- Second opinions: another collector is asked what one has answered.

-- Whether a collector besides these may lease jobs, and has been around since p_heard_since.
create or replace function has_other_collector(
    p_besides uuid[], p_heard_since timestamptz, p_now timestamptz
) returns boolean language sql stable as $$
    select exists (
        select from collector_clients
        where id <> all(p_besides) and paused_at is null and suspended_at is null
          and coalesce(last_seen_at, created_at) >= p_heard_since and is_active_client(id, p_now))
$$;

-- The collectors that have answered this job, or lately the ones that it is an opinion on.
create or replace function answered_by(job collector_jobs) returns uuid[]
language sql immutable as $$
    select case when job.doubted_until > job.finished_at then job.doubted_clients end
        || job.collector_client_id
$$;

-- Queues the ended job's profile again, and keeps it until p_until from those that have answered.
-- Three answers are enough, or a large fleet would read one odd profile all day.
create or replace function ask_second_opinion(
    job collector_jobs, p_is_urgent boolean, p_until timestamptz
) returns void language sql as $$
    insert into collector_jobs (
        created_at, source, handle, job_type, payload, priority, retries,
        second_opinion_on, doubted_clients, doubted_until)
    select job.finished_at, job.source, job.handle, 'daily_scrape',
        jsonb_build_object(
            'job_type', 'daily_scrape', 'social_profile_id', id, 'input_url', profile_url(p)),
        -- An import's priority, or else a retry's. Planning leaves a retry in its place.
        case when p_is_urgent then 30 else 0 end, (not p_is_urgent)::integer,
        job.id, answered_by(job), p_until
    from social_profiles p
    where id = profile_id_of(job.source, job.handle) and cardinality(answered_by(job)) < 3
      and (is_plannable(p) or job.awaited and is_visible(p))
    on conflict do nothing
$$;

-- Whether the client could read other profiles when it did not find p_handle: it has read one
-- within the window, or since the last three that it is blamed for not finding.
create or replace function could_read_others(
    p_client uuid, p_handle text, p_policy jsonb, p_now timestamptz
) returns boolean language plpgsql stable as $$
declare
    v_failing_since timestamptz;
begin
    select failed_at into v_failing_since from collector_failures failure
    where collector_client_id = p_client and error_code = 'not_found' and not is_about_profile
      and (select handle from collector_jobs where id = failure.job_id) <> p_handle
    order by failed_at desc offset 2 limit 1;
    if not found then
        return true;
    end if;
    perform from collector_jobs
    where collector_client_id = p_client and status = 'completed' and error_code is null
      and finished_at >= least(v_failing_since, p_now - make_interval(
          mins => (p_policy -> 'token_health_evaluation_window_minutes')::integer))
    order by finished_at desc limit 1;
    return found;
end $$;

-- Follows up a job that has just ended as `not_found`.
create or replace function weigh_not_found(p_job uuid, p_policy jsonb, p_now timestamptz)
returns void language plpgsql as $$
declare
    job collector_jobs;
    v_profile social_profiles;
begin
    select * into job from collector_jobs where id = p_job;
    select * into v_profile from social_profiles where id = profile_id_of(job.source, job.handle);
    if not found then
        return;
    end if;
    if could_read_others(job.collector_client_id, job.handle, p_policy, p_now) then
        perform count_not_found(v_profile.id, (p_policy -> 'missing_after_days')::integer, p_now);
        -- Two collectors agree, so neither is to blame.
        update collector_failures set is_about_profile = true
        where job_id in (job.id, job.second_opinion_on) and error_code = 'not_found' and (
            select error_code = 'not_found' and collector_client_id <> job.collector_client_id
            from collector_jobs where id = job.second_opinion_on);
        if found then
            return;
        end if;
    end if;
    -- If nobody else takes it, it serves as the next day's try.
    if v_profile.last_scraped_at is not null
        and has_other_collector(answered_by(job), '-infinity', p_now) then
        perform ask_second_opinion(job, true, date_trunc('day', p_now, 'UTC') + interval '24 hours');
    end if;
end $$;

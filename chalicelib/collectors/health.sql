-- A failure is about the profile if the profile's last job failed too, while others were being read.
-- Such profiles become overdue and lead each day's queue together. Without those other readings, a
-- broken collector would be excused by its own failures. So is `not_found` for a profile that was
-- never read or is known to be missing.
create or replace function record_failure(
    p_client uuid, p_job uuid, p_code text, p_message text, p_now timestamptz
) returns void language sql as $$
    insert into collector_failures
        (collector_client_id, job_id, error_code, error_message, failed_at, is_retest, is_about_profile)
    select p_client, id, p_code, p_message, p_now, is_retest,
        p_code = 'not_found' and (
            select last_scraped_at is not null and missing_since is null from social_profiles
            where social_profiles.id = profile_id_of(job.source, job.handle)) is not true
        or p_code <> 'rate_limited' and exists (
            select from social_profiles, lateral (
                select from collector_jobs
                where finished_at > failed_job_at and finished_at < job.created_at
                  and status = 'completed' and error_code is null
                order by finished_at limit 1) another
            where social_profiles.id = profile_id_of(job.source, job.handle)
              and failed_job_at > coalesce(last_scraped_at, '-infinity'))
    from collector_jobs job where id = p_job
$$;

create or replace function profile_is_to_blame(p_job uuid) returns boolean language sql stable as $$
    select exists (select from collector_failures where job_id = p_job and is_about_profile)
$$;

create or replace function collector_state(client collector_clients) returns text
language sql stable as $$
    select case when client.paused_at is not null then 'paused'
        when client.suspended_at is not null then 'suspended' else client.health::text end
$$;

-- Every accepted or invalid `complete` and every `fail`, apart from re-tests. A success has no code.
-- Successes are the completed jobs themselves, so counting costs a completion no further write.
-- A completed job has a code while its reading is unconfirmed, and then it has a failure too.
create or replace function collector_calls(p_since timestamptz)
returns table (client_id uuid, job_id uuid, at timestamptz, code text) language sql stable as $$
    select collector_client_id, id, finished_at, null from collector_jobs
    where finished_at >= p_since and status = 'completed' and error_code is null and not is_retest
    union all
    select collector_client_id, job_id, failed_at, error_code from collector_failures
    where failed_at >= p_since and not is_retest
$$;

-- What says something about a collector rather than about a profile: each job once, by how it
-- ended for that collector, without jobs that their profile or another collector failed first.
-- A job is dated by its first failure. Retries gather at the back of the line, and by their own
-- times they would fill the day's last window with failures.
create or replace function judged_jobs(p_since timestamptz)
returns table (client_id uuid, at timestamptz, failed boolean) language sql stable as $$
    with jobs as (
        select client_id, job_id, max(at) as at, bool_and(code is not null) as failed
        from collector_calls(p_since) group by client_id, job_id
    )
    select client_id, coalesce(failed_at, at), failed from jobs left join lateral (
        select collector_client_id, failed_at from collector_failures
        where job_id = jobs.job_id and not is_retest order by id limit 1) first_failure on true
    where failed_at is null or collector_client_id = client_id and failed_at >= p_since
        and not profile_is_to_blame(job_id)
$$;

-- Each collector that may lease, over its rolling window. `failing` says that its last five jobs
-- all failed, which shows an outage long before an hour's rate does.
create or replace function collector_windows(p_policy jsonb, p_now timestamptz)
returns table (client_id uuid, jobs bigint, error_rate double precision, failing boolean)
language sql stable as $$
    -- Materialized, or the planner may work out either side anew for each row of the other.
    with judged as materialized (
        select * from judged_jobs(p_now - make_interval(
            mins => (p_policy -> 'token_health_evaluation_window_minutes')::integer))
    ), clients as materialized (
        select id as client_id, judged_from from collector_clients
        where suspended_at is null and paused_at is null and is_active_client(id, p_now)
    )
    select client_id, count(*),
        case when count(*) >= (p_policy -> 'token_health_min_sample_size')::integer
            then avg(failed::integer)::double precision end,
        count(*) filter (where failed and age <= 5) = 5
    from (
        select client_id, failed,
            row_number() over (partition by client_id order by at desc, failed desc) as age
        from judged join clients using (client_id) where at > judged_from
    ) recent
    group by client_id
$$;

create or replace function most_are_affected(p_affected bigint, p_active bigint, p_policy jsonb)
returns boolean language sql immutable as $$
    select p_affected >= 2
        and p_affected > p_active * (p_policy -> 'platform_problem_collector_share')::numeric
$$;

-- 'platform' if most collectors fail; 'collector' if p_client is evidently broken while another
-- one works; otherwise null.
create or replace function blame_for_failures(p_client uuid, p_policy jsonb, p_now timestamptz)
returns text language sql stable as $$
    select case
        when most_are_affected(count(*) filter (where affected), count(*), p_policy) then 'platform'
        when bool_or(broken and client_id = p_client) and bool_or(not affected) then 'collector' end
    from (
        select client_id,
            (failing or error_rate > (p_policy -> 'platform_problem_error_rate')::float8) is true,
            (failing or error_rate > (p_policy -> 'token_health_critical_threshold')::float8) is true
        from collector_windows(p_policy, p_now)
    ) collectors (client_id, affected, broken)
$$;

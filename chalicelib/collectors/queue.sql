-- A job's life:  queued -> leased -> completed | failed, and back to queued on a retry or expiry.
-- Each change is one statement whose WHERE clause rechecks holder and expiry. It names no status:
-- the table's check makes `lease_expires_at` imply it, and naming it would let the planner swap
-- the primary key for a partial index that it believes to be empty.
-- Plans are cached, and one made while the queue was short must still serve when it is long: that
-- is what the `set enable_...` clauses are for.

-- The one way in which a job fails for good. The caller has locked it.
create or replace function give_up_job(p_job uuid, p_code text, p_message text, p_now timestamptz)
returns void language plpgsql as $$
declare
    v_job record;
begin
    update collector_jobs set
        status = 'failed', finished_at = p_now, lease_expires_at = null,
        error_code = p_code, error_message = p_message
    where id = p_job
    returning source, handle, created_at into v_job;
    -- A rate limit says nothing about the profile.
    if p_code <> 'rate_limited' then
        perform note_failed_job(profile_id_of(v_job.source, v_job.handle), v_job.created_at);
    end if;
end $$;

create or replace function recover_expired_leases(p_max_attempts integer, p_now timestamptz)
returns void language plpgsql as $$
declare
    -- An outage may show as invalid results, whose leases run out.
    v_outage boolean := exists (select from platform_problems);
    v_job record;
begin
    for v_job in
        -- A holder whose token has ended could not answer.
        select id, attempts, v_outage or not is_active_client(collector_client_id, p_now) as excused
        from collector_jobs
        where status = 'leased' and lease_expires_at <= p_now for update skip locked
    loop
        if v_job.attempts >= p_max_attempts and not v_job.excused then
            perform give_up_job(v_job.id, 'attempts_exhausted', 'The lease ran out.', p_now);
        else
            -- It keeps its priority and position, so one order holds across all open jobs.
            update collector_jobs set
                status = 'queued', lease_expires_at = null,
                attempts = attempts - (v_job.excused and not is_retest)::integer,
                error_code = 'lease_expired', error_message = 'The lease ran out.'
            where id = v_job.id;
        end if;
    end loop;
end $$;

-- The next job as the API's JSON, or null.
create or replace function lease_job(
    p_client uuid, p_source platform, p_seconds integer, p_max_attempts integer, p_now timestamptz
) returns text language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off as $$
declare
    v_job text;
begin
    perform from collector_jobs where status = 'leased' and lease_expires_at <= p_now limit 1;
    if found then
        perform recover_expired_leases(p_max_attempts, p_now);
    end if;

    -- A scalar subquery runs once; in a join the LIMIT could run again and claim a second job.
    update collector_jobs set
        status = 'leased',
        collector_client_id = p_client,
        lease_expires_at = p_now + make_interval(secs => p_seconds),
        attempts = attempts + 1,
        is_retest = false
    where id = (
        select id from collector_jobs
        where status = 'queued' and source = p_source
          and (excluded_collector_id = p_client and excluded_until > p_now
               or doubted_until > p_now and p_client = any(doubted_clients)
               or retry_at > p_now
               or needs_browser_until > p_now
                  and (select is_built_in from collector_clients where id = p_client)) is not true
        order by priority desc, position limit 1 for update skip locked)
    returning format(
        '{"id":"%s","source":"%s","status":"%s","priority":%s,"payload":%s,"lease_expires_at":"%s"}',
        id, source, status, priority, payload,
        to_char(lease_expires_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'))
    into v_job;
    return v_job;
end $$;

-- Why the client does not hold the job, or null if it does.
create or replace function lease_refusal(p_client uuid, p_job uuid, p_now timestamptz)
returns text language plpgsql as $$
declare
    v_job record;
begin
    select collector_client_id, status, lease_expires_at, error_code into v_job
    from collector_jobs where id = p_job;
    return case
        when not found then 'job_not_found'
        when v_job.collector_client_id is distinct from p_client then 'not_lease_holder'
        when v_job.lease_expires_at > p_now then null
        when v_job.status = 'completed' then 'already_completed'
        when v_job.status = 'leased' or v_job.error_code in ('lease_expired', 'attempts_exhausted')
            then 'lease_expired'
        else 'not_lease_holder'
    end;
end $$;

-- Counts a result that cannot be stored and leaves the lease standing.
-- Returns 'invalid_result', or why the client does not hold the job.
create or replace function reject_result(
    p_client uuid, p_job uuid, p_reason text, p_now timestamptz
) returns text language plpgsql set enable_seqscan = off as $$
declare
    v_refusal text := lease_refusal(p_client, p_job, p_now);
begin
    if v_refusal is not null then
        return v_refusal;
    end if;
    perform record_failure(p_client, p_job, 'invalid_result', p_reason, p_now);
    return 'invalid_result';
end $$;

-- Returns 'completed', 'invalid_result' for another handle's result, or why the client does not
-- hold the job.
create or replace function complete_job(
    p_client uuid, p_job uuid, p_handle text, p_result jsonb, p_now timestamptz
) returns text language plpgsql as $$
begin
    update collector_jobs set
        status = 'completed', finished_at = p_now, result = p_result,
        lease_expires_at = null, error_code = null, error_message = null
    where id = p_job and collector_client_id = p_client and lease_expires_at > p_now
      and handle = p_handle;
    if found then
        return 'completed';
    end if;
    return reject_result(p_client, p_job, 'The result is for another handle.', p_now);
end $$;

-- Returns the job's new status, or why the client does not hold it.
-- p_policy holds settings by name. A scan that cannot be avoided is priced so high here that JIT
-- would compile it on every call.
create or replace function fail_job(
    p_client uuid, p_job uuid, p_code text, p_message text, p_retry boolean, p_policy jsonb,
    p_now timestamptz
) returns text language plpgsql set enable_seqscan = off set jit = off as $$
declare
    v_job record;
    v_blame text;  -- Null if the job itself may be at fault.
begin
    select attempts >= (p_policy -> 'collector_max_attempts')::integer as spent
    into v_job from collector_jobs
    where id = p_job and collector_client_id = p_client and lease_expires_at > p_now for update;
    if not found then
        return lease_refusal(p_client, p_job, p_now);
    end if;

    perform record_failure(p_client, p_job, p_code, p_message, p_now);

    if exists (select from platform_problems) then
        v_blame := 'platform';
    elsif p_retry and v_job.spent then
        -- Quick collectors can use up a job's attempts before the next evaluation sees an outage,
        -- or suspends a broken one.
        v_blame := blame_for_failures(p_client, p_policy, p_now);
    end if;

    if not p_retry or v_job.spent and v_blame is null then
        perform give_up_job(
            p_job, case when p_retry then 'attempts_exhausted' else p_code end, p_message, p_now);
        if p_code = 'not_found' then
            perform weigh_not_found(p_job, p_policy, p_now);
        end if;
        return 'failed';
    end if;

    update collector_jobs set
        status = 'queued', lease_expires_at = null, error_code = p_code, error_message = p_message,
        priority = least(priority, 0), position = default, retries = least(retries + 1, 1000),
        -- A re-test's lease was never counted.
        attempts = attempts - (v_blame is not null and not is_retest)::integer,
        retry_at = case when v_blame = 'platform' then p_now
            + make_interval(mins => (p_policy -> 'platform_problem_retry_minutes')::integer) end,
        -- From the second retry on anyone may take it, or a lone collector would starve it.
        excluded_collector_id = case when retries = 0 or is_retest or v_blame = 'collector'
            then p_client end,
        excluded_until = p_now
            + make_interval(secs => (p_policy -> 'collector_exclusion_seconds')::integer)
    where id = p_job;
    return 'queued';
end $$;

-- Settles the open items, in every run, whose references are the keys of `profile_ids`.
-- Without a `failure` they get a watcher on the profile whose id is the key's value.
--
-- Locks are taken in one order everywhere: jobs, profiles, the settling lock, then items,
-- watchers and runs. So call this last in a transaction.
create or replace function settle_import_items(
    item_platform platform, profile_ids jsonb, failure text, message text, settled_at timestamptz
) returns void language plpgsql
-- A plan made while the tables were small must still be right after a large import.
set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    run record;
begin
    if failure is null then
        perform resume_tracking(array(select value::bigint from jsonb_each_text(profile_ids)));
    end if;

    -- Transactions that end several jobs would otherwise lock runs in differing orders.
    perform pg_advisory_xact_lock(hashtext('postbox import settling'));

    for run in
        with settled as (
            update import_items item set (status, error_code, error_message) = (
                select case when code is null then 'done' when code = 'rate_limited' then 'deferred'
                    else 'failed' end::import_item_status, code,
                    coalesce(message, case when code = 'blocked' then 'this profile is blocked'
                        when code in ('sanitized', 'erased') then 'this profile was erased' end)
                from (select (profile_ids ->> item.reference)::bigint as id) named
                left join social_profiles profile on profile.id = named.id,
                lateral (select coalesce(
                    failure, case when profile.id is null then 'erased' end, import_refusal(profile)
                ) as code) outcome)
            where reference = any(array(select jsonb_object_keys(profile_ids)))
                and platform = item_platform and status < 'done'
            returning run_id, reference, status, creator_id, coalesce(
                workspace_id, (select workspace_id from import_runs where id = run_id)) as workspace
        )
        select run_id as id, count(*) filter (where status = 'done') as done,
            count(*) filter (where status = 'failed') as failed,
            array_agg(workspace) filter (where status = 'done') as workspaces,
            array_agg((profile_ids ->> reference)::bigint) filter (where status = 'done') as watched,
            array_agg(creator_id) filter (where status = 'done') as creators,
            array_agg(reference) filter (where status = 'done') as listed_as
        from settled where status <> 'deferred' group by run_id order by run_id
    loop
        perform join_rosters(run.workspaces, run.watched, run.creators, run.listed_as, settled_at);
        perform count_settled_items(run.id, run.done, run.failed, settled_at);
    end loop;
end $$;

create or replace function count_settled_items(
    p_run bigint, p_done bigint, p_failed bigint, p_now timestamptz
) returns void language plpgsql as $$
begin
    update import_runs set done = done + p_done, failed = failed + p_failed,
        finished_at = case when done + p_done + failed + p_failed = total then p_now end
    where id = p_run;
end $$;

-- A workspace's boards do not wait for an import's slowest row. They are rebuilt at once when its
-- count reaches a power of two, and otherwise after a pause.
create or replace trigger import_doubled after update of done on import_runs
    for each row
    when (new.done > old.done and (new.done # old.done) > old.done and new.finished_at is null)
    execute function request_board_refresh();

create or replace trigger import_advanced after update of done on import_runs
    for each row when (new.done > old.done and new.finished_at is null)
    execute function request_board_refresh();

-- Moves the open items with these references between 'waiting' and 'deferred'.
create or replace function mark_import_items(
    p_platform platform, p_references text[], p_status import_item_status, p_code text,
    p_message text
) returns void language sql as $$
    update import_items set status = p_status, error_code = p_code, error_message = p_message
    where platform = p_platform and status < 'done' and reference = any(p_references)
      and status <> p_status
$$;

-- The items that these jobs failed or deferred. No index finds a failed item by its reference,
-- so a nested loop would read the table once for each job.
create or replace function items_ended_by(p_jobs uuid[])
returns table (job_id uuid, run_id bigint, place integer, had_failed boolean)
language sql stable set enable_nestloop = off as $$
    select job.id, item.run_id, item.position, item.status = 'failed'
    from collector_jobs job
    join import_items item on item.reference = job.handle and item.platform = job.source
        and item.error_code = job.error_code
    join import_runs run on run.id = item.run_id
    where job.id = any(p_jobs) and job.awaited and item.status in ('failed', 'deferred')
      and run.created_at <= job.finished_at and (run.finished_at < job.finished_at) is not true
$$;

create or replace function settle_awaited_job() returns trigger language plpgsql
set enable_seqscan = off set jit = off as $$
declare
    profile_id bigint;
begin
    -- Accounts that leave, by the thousand, have ended their items themselves.
    if new.status = 'cancelled' and not exists (
        select from import_items where reference = new.handle and status < 'done'
    ) then
        return null;
    end if;
    if new.finished_at is not null and old.finished_at is null then
        select id into profile_id from profile_by_key(new.source, new.handle);
        if new.status = 'completed' then
            perform settle_import_items(
                new.source, jsonb_build_object(new.handle, profile_id), null, null, new.finished_at);
        elsif new.status = 'failed'
            and new.error_code not in ('not_found', 'rate_limited', 'attempts_exhausted')
            and not exists (
                select from collector_jobs
                where source = new.source and status = 'failed' and handle = new.handle
                  and finished_at >= new.finished_at - interval '24 hours' and id <> new.id)
        then
            -- Only a 404 phrase ended the job, so planning queues its items once more.
            perform pg_advisory_xact_lock(hashtext('postbox import settling'));
            perform mark_import_items(
                new.source, array[new.handle], 'deferred', new.error_code, new.error_message);
        else
            perform settle_import_items(
                new.source, jsonb_build_object(new.handle, profile_id),
                coalesce(new.error_code, new.status::text), new.error_message, new.finished_at);
        end if;
    end if;
    return null;
end $$;

-- Deferred: at commit the job's profile exists, and the settling lock is held only briefly.
create constraint trigger settle_imports after update of finished_at on collector_jobs
    deferrable initially deferred for each row when (new.awaited)
    execute function settle_awaited_job();

-- Why an import may not watch this profile, or null.
create or replace function import_refusal(profile social_profiles) returns text
language sql immutable as $$
    select case when profile.blocked_at is not null then 'blocked'
        when profile.sanitized_at is not null then 'sanitized' end
$$;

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
        update social_profiles profile set tracking_enabled = true
        where id = any(array(select value::bigint from jsonb_each_text(profile_ids)))
            and not tracking_enabled and import_refusal(profile) is null;
    end if;

    -- Transactions that end several jobs would otherwise lock runs in differing orders.
    perform pg_advisory_xact_lock(hashtext('postbox import settling'));

    for run in
        with settled as (
            update import_items item set error_message = message, (status, error_code) = (
                select case when code is null then 'done' when code = 'rate_limited' then 'deferred'
                    else 'failed' end::import_item_status, code
                from coalesce(failure, nullif(coalesce((
                    select coalesce(import_refusal(profile), '') from social_profiles profile
                    where id = (profile_ids ->> item.reference)::bigint), 'erased'), '')) code)
            where reference = any(array(select jsonb_object_keys(profile_ids)))
                and platform = item_platform and status < 'done'
            returning run_id, reference, status
        ), watched as (
            insert into watchers (workspace_id, social_profile_id, created_at)
            select (select workspace_id from import_runs where id = run_id),
                (profile_ids ->> reference)::bigint, settled_at
            from settled where status = 'done'
            on conflict do nothing
        )
        select run_id as id, count(*) filter (where status = 'done') as done,
            count(*) filter (where status = 'failed') as failed
        from settled where status <> 'deferred' group by run_id
    loop
        update import_runs r set done = r.done + run.done, failed = r.failed + run.failed,
            finished_at = case when r.done + run.done + r.failed + run.failed = r.total
                then settled_at end
        where r.id = run.id;
    end loop;
end $$;

create or replace function settle_awaited_job() returns trigger language plpgsql
set enable_seqscan = off set jit = off as $$
declare
    profile_id bigint;
begin
    if new.finished_at is not null and old.finished_at is null then
        select id into profile_id from social_profiles
        where platform = 'instagram' and handle = new.handle;
        if new.status = 'completed' then
            perform settle_import_items(
                new.source, jsonb_build_object(new.handle, profile_id), null, null, new.finished_at);
        else
            perform settle_import_items(
                new.source, jsonb_build_object(new.handle, profile_id),
                coalesce(new.error_code, new.status::text), new.error_message, new.finished_at);
        end if;
    end if;
    return null;
end $$;

-- Deferred: at commit the job's profile exists, and the settling lock is held only briefly.
-- A constraint trigger cannot be replaced in place.
drop trigger if exists settle_imports on collector_jobs;
create constraint trigger settle_imports after update of finished_at on collector_jobs
    deferrable initially deferred for each row when (new.awaited)
    execute function settle_awaited_job();

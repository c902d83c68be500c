create type job_status as enum ('queued', 'leased', 'completed', 'failed', 'cancelled');
create type job_type as enum ('watcher_import', 'daily_scrape', 'bonus_scrape');

create sequence collector_job_positions;

-- Clients have no foreign keys here: every lease would pay for the check.
create table collector_jobs (
    id uuid primary key default gen_random_uuid(),
    -- Place in line among equal priorities. A retry takes a new one.
    position bigint not null default nextval('collector_job_positions'),
    created_at timestamptz not null,
    source platform not null,
    job_type job_type not null,
    status job_status not null default 'queued',
    priority integer not null,
    -- Leases so far, and how many of them were reported as failed and retried.
    attempts smallint not null default 0,
    retries smallint not null default 0,
    -- Whether import items wait on this job's outcome.
    awaited boolean not null default false,
    -- Whether the last lease was a suspended client's re-test.
    is_retest boolean not null default false,
    handle text collate "C" not null,
    payload jsonb not null,
    -- The holder, or the last one.
    collector_client_id uuid,
    lease_expires_at timestamptz,
    excluded_collector_id uuid,
    excluded_until timestamptz,
    -- During a platform problem, nobody leases a retry before this time.
    retry_at timestamptz,
    finished_at timestamptz,
    result jsonb,
    error_code text,
    error_message text,
    constraint collector_jobs_state check (
        (status = 'leased') = (lease_expires_at is not null)
        and (status > 'leased') = (finished_at is not null)
    )
) with (
    -- Each lease walks past the dead entries at the head of the line. Vacuum by their number,
    -- not by their share of the table, so that a long queue is as quick as a short one.
    autovacuum_vacuum_scale_factor = 0,
    autovacuum_vacuum_threshold = 5000,
    vacuum_index_cleanup = on
);

create index collector_jobs_line on collector_jobs (source, priority desc, position)
    where status = 'queued';
create index collector_jobs_leases on collector_jobs (lease_expires_at) where status = 'leased';
create unique index collector_jobs_open_handle on collector_jobs (handle, source)
    where finished_at is null;
create index collector_jobs_finished on collector_jobs (finished_at) where finished_at is not null;

-- Every reported failure and invalid result. A success is its completed job.
create table collector_failures (
    id bigint generated always as identity primary key,
    collector_client_id uuid not null references collector_clients on delete cascade,
    job_id uuid not null,
    error_code text not null,
    error_message text,
    failed_at timestamptz not null,
    is_retest boolean not null
);

create index collector_failures_time on collector_failures (failed_at);
create index collector_failures_job on collector_failures (job_id);

-- A row while most collectors fail at once.
create table platform_problems (
    platform platform primary key,
    started_at timestamptz not null
);

create type task_status as enum ('waiting', 'running', 'dead');

-- A row lives until its task succeeds.
create table tasks (
    id bigint generated always as identity primary key,
    queue text not null,
    kind text not null,
    payload jsonb not null,
    status task_status not null default 'waiting',
    tries integer not null default 0,
    created_at timestamptz not null,
    -- Waiting: the earliest start. Running: when the worker is given up for lost.
    run_at timestamptz not null,
    started_at timestamptz,
    -- Null until a message is on its way; then, when that message is given up for lost.
    resend_at timestamptz,
    -- Was dead and is being retried. Its alert stands until it succeeds.
    revived boolean not null default false,
    error text
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

create unique index tasks_unstarted on tasks (queue, kind, md5(payload::text))
    where started_at is null;
create index tasks_unsent on tasks (queue, run_at, id) where status = 'waiting' and resend_at is null;
create index tasks_sent on tasks (queue, resend_at) where resend_at is not null;
create index tasks_running on tasks (run_at) where status = 'running';
create index tasks_dead on tasks (queue, id) where status = 'dead' or revived;

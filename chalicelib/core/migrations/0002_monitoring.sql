create type run_outcome as enum ('running', 'paused', 'succeeded', 'failed', 'crashed', 'interrupted');

create table command_runs (
    id integer generated always as identity primary key,
    command text not null,
    -- The schedule's tick that this run answers; null when started by hand.
    slot timestamptz,
    options jsonb not null,
    outcome run_outcome not null default 'running',
    started_at timestamptz not null,
    ended_at timestamptz,
    failures integer not null default 0,
    counts jsonb not null default '{}',
    cursor jsonb,
    error text,
    unique (command, slot),
    check ((outcome = 'running') = (ended_at is null))
);

create index command_runs_newest on command_runs (command, id);
create index command_runs_unfinished on command_runs (id) where outcome <> 'succeeded';

create type alert_level as enum ('warning', 'critical');

-- A row is one stretch of time in which the condition named by `key` held.
create table alerts (
    id bigint generated always as identity primary key,
    key text not null,
    level alert_level not null,
    message text not null,
    started_at timestamptz not null,
    cleared_at timestamptz
);

create unique index alerts_open on alerts (key) where cleared_at is null;

-- Mail and webhook posts that are not delivered yet.
create table alert_notices (
    id bigint generated always as identity primary key,
    channel text not null check (channel in ('mail', 'webhook')),
    subject text not null,
    body text not null,
    created_at timestamptz not null
);

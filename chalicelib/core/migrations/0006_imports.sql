-- An item is open while it is waiting (for its job) or deferred (after a rate limit).
create type import_item_status as enum ('waiting', 'deferred', 'done', 'failed');

create table import_runs (
    id bigint generated always as identity primary key,
    workspace_id bigint not null references workspaces on delete cascade,
    created_by bigint not null references users,
    sync_videos boolean not null,
    total integer not null,
    done integer not null default 0,
    failed integer not null default 0,
    created_at timestamptz not null,
    finished_at timestamptz,
    check (done + failed <= total and (done + failed = total) = (finished_at is not null))
) with (fillfactor = 50);

create table import_items (
    run_id bigint not null references import_runs on delete cascade,
    -- The order in the list; a line can hold several links.
    position integer not null,
    line integer not null,
    status import_item_status not null,
    -- Null for a row that names no profile. Its text is then the reference.
    platform platform,
    -- What names the profile on its platform: for Instagram, the handle.
    reference text collate "C" not null,
    error_code text,
    error_message text,
    primary key (run_id, position)
);

create index import_items_open on import_items (reference) where status < 'done';
create index import_items_deferred on import_items (platform) where status = 'deferred';

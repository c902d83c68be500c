-- A signed-in browser. It has its token's rights, checked on every request.
create table admin_sessions (
    -- The SHA-256 of the cookie.
    secret_hash text collate "C" primary key,
    token_id bigint not null references personal_access_tokens on delete cascade,
    expires_at timestamptz not null,
    -- What the next page says about the last change.
    notice text,
    -- Later alerts have not been shown as toasts yet.
    seen_alert_id bigint not null
);

-- No foreign keys: an entry outlives what it names.
create table audit_entries (
    id bigint generated always as identity primary key,
    at timestamptz not null,
    user_name text not null,
    token_id bigint not null,
    address text,
    action text not null,
    target text,
    details jsonb not null,
    -- Null while a change of many steps runs, and if it was cut short.
    outcome text
);

-- The hashes of deleted tokens, which an import must not bring back.
create table deleted_tokens (token text collate "C" primary key);

-- A command that an admin asked a worker to run.
create table command_requests (
    id bigint generated always as identity primary key,
    command text not null,
    options jsonb not null,
    requested_by bigint not null references users,
    created_at timestamptz not null,
    started_at timestamptz,
    ended_at timestamptz,
    -- Null for a dry run, which is not recorded.
    run_id integer references command_runs on delete set null,
    output text,
    error text
);

-- A CSV file that is too large for a reply. It outlives its token until its file is deleted.
create table exports (
    id uuid primary key default gen_random_uuid(),
    token_id bigint references personal_access_tokens on delete set null,
    listing text not null,
    arguments jsonb not null,
    created_at timestamptz not null,
    finished_at timestamptz,
    row_count bigint,
    error text
);

-- No lease or completion writes to these, and no reading changes their columns.
create index collector_jobs_unusual on collector_jobs (source, status, finished_at)
    where status in ('failed', 'cancelled') or source = 'youtube';
create index import_items_failed on import_items (reference) where status = 'failed';
create index social_profiles_name on social_profiles (coalesce(handle, external_id, ''), id);
create index social_profiles_unusual on social_profiles (
    (case when sanitized_at is not null then 'erased' when blocked_at is not null then 'blocked'
        when not tracking_enabled then 'untracked' when missing_since is not null then 'missing'
        when pro_enabled then 'pro' end),
    coalesce(handle, external_id, ''), id
) where sanitized_at is not null or blocked_at is not null or not tracking_enabled
    or missing_since is not null or pro_enabled;

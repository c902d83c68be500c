create type platform as enum ('instagram', 'youtube');

-- Null is unknown. A domain's check is compiled once a session, a table's once a statement.
create domain tally as bigint check (value >= 0);

create table workspaces (
    id bigint generated always as identity primary key,
    name text not null check (name <> ''),
    created_at timestamptz not null
);

create unique index workspaces_name on workspaces (lower(name));

-- No index holds a column that every reading changes, so those updates stay on their page.
create table social_profiles (
    id bigint generated always as identity primary key,
    platform platform not null,
    -- Lower case, without "@". It identifies an Instagram profile; a channel may have none.
    handle text collate "C",
    -- YouTube's channel id.
    external_id text collate "C",
    title text,
    canonical_url text,
    profile_type text,
    is_private boolean,
    is_verified boolean,
    profile_data jsonb,
    -- The picture's newest link, the link that the stored copy came from, and the copy's key.
    thumbnail_url text,
    thumbnail_copied_url text,
    thumbnail_path text,
    tracking_enabled boolean not null default true,
    blocked_at timestamptz,
    sanitized_at timestamptz,
    -- When the newest reading was taken, imported history included.
    last_scraped_at timestamptz,
    -- The days with `not_found` since the last success, and the latest of them.
    not_found_days integer not null default 0,
    last_not_found_on date,
    missing_since timestamptz,
    created_at timestamptz not null
) with (fillfactor = 70);

create unique index social_profiles_instagram_handle on social_profiles (handle)
    where platform = 'instagram';
create unique index social_profiles_external_id on social_profiles (platform, external_id)
    where external_id is not null;

create table watchers (
    id bigint generated always as identity primary key,
    workspace_id bigint not null references workspaces on delete cascade,
    social_profile_id bigint not null references social_profiles on delete cascade,
    created_at timestamptz not null,
    unique (workspace_id, social_profile_id)
);

create index watchers_profile on watchers (social_profile_id);

-- A reading: at most one per profile and UTC day.
create table social_profile_daily_metrics (
    social_profile_id bigint not null references social_profiles on delete cascade,
    -- Imported history counts as taken at the start of its day, so any real reading wins.
    taken_at timestamptz not null,
    followers_count tally,
    following_count tally,
    post_count tally,
    video_count tally,
    view_count tally,
    date date not null,
    -- No foreign key: history outlives the collector that took it.
    collector_client_id uuid,
    daily_raw jsonb,
    primary key (social_profile_id, date)
);

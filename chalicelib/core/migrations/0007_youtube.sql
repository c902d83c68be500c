create type related_channels_status as enum (
    'pending', 'running', 'pending_imports', 'completed', 'failed'
);

alter table social_profiles
    add pro_enabled boolean not null default false,
    -- Set by youtube:disable-sync. Auto-PRO and the repair leave such a channel alone.
    add pro_auto_activation_blocked_at timestamptz,
    add related_channels_status related_channels_status,
    add related_channels_status_at timestamptz,
    add related_channels_searched_at timestamptz,
    add related_channels_error text;

create type channel_update_outcome as enum ('queued', 'read', 'not_found', 'unavailable');

-- The last day for which a channel's update was planned, and what came of it.
create table youtube_channel_updates (
    social_profile_id bigint primary key references social_profiles on delete cascade,
    date date not null,
    outcome channel_update_outcome not null default 'queued'
) with (fillfactor = 70);

create table youtube_video_syncs (
    social_profile_id bigint primary key references social_profiles on delete cascade,
    auto_sync_enabled boolean not null default true,
    video_tracking_start_date date,
    -- Null when auto-PRO or the repair switched the sync on.
    requested_by bigint references users,
    -- Null while the walk through the newest uploads, old ones included, is still to be done.
    first_sync_at timestamptz,
    -- Set until the sync is done. What has been read since is not read again on resuming.
    sync_requested_at timestamptz,
    last_sync_at timestamptz,
    -- Days on which YouTube refused the channel, since its last good sync.
    fail_streak integer not null default 0,
    last_failed_on date,
    last_error text,
    rss_etag text,
    rss_last_modified text,
    rss_last_poll_at timestamptz,
    -- The last day on which the uploads playlist stood in for the feed.
    feed_fallback_on date
) with (fillfactor = 70);

-- The health marker: a row for each day on which youtube:sync-video-stats ran.
create table youtube_video_sync_runs (
    date date primary key,
    channels integer not null,
    tasks integer not null,
    ran_at timestamptz not null
);

-- No index holds a column that the daily sync changes, so those updates stay on their page.
create table youtube_videos (
    social_profile_id bigint not null references social_profiles on delete cascade,
    published_at timestamptz not null,
    created_at timestamptz not null,
    removed_at timestamptz,
    details_read_at timestamptz,
    -- The newest counts, and when they were read.
    stats_read_at timestamptz,
    view_count tally,
    like_count tally,
    comment_count tally,
    -- Four bytes, because every reading repeats it in its row and in its index.
    id integer generated always as identity primary key,
    -- Null for a premiere and 0 while live.
    duration_seconds integer check (duration_seconds >= 0),
    taken_by_first_sync boolean not null default false,
    -- An admin's mark; null leaves it to detection. Read is_effective_short instead.
    is_short boolean,
    has_shorts_link boolean not null default false,
    -- Square or taller; null if YouTube gave no aspect ratio.
    is_vertical boolean,
    is_effective_short boolean not null generated always as (coalesce(is_short, case
        when coalesce(duration_seconds, 0) = 0 then false
        when has_shorts_link or is_vertical then duration_seconds <= case
            when published_at >= timestamptz '2024-10-15 00:00+00' then 180 else 60 end
        else is_vertical is null and duration_seconds <= 60
    end)) stored,
    -- YouTube's id.
    video_id text collate "C" not null unique,
    title text,
    -- Storage keys, from the largest size to the smallest.
    thumbnail_path text,
    thumbnail_path_large text,
    thumbnail_path_medium text,
    thumbnail_path_thumbnail text
) with (fillfactor = 85);

create index youtube_videos_newest on youtube_videos (social_profile_id, published_at desc, id desc);
create index youtube_videos_removed on youtube_videos (social_profile_id, removed_at)
    where removed_at is not null;

-- A video's reading: at most one per UTC day. There is a partition for each month, so a day's
-- inserts and a look back over days touch one or two, however long the history is. Call
-- ensure_video_reading_months before writing.
create table youtube_video_daily_metrics (
    youtube_video_id integer not null references youtube_videos on delete cascade,
    date date not null,
    view_count tally,
    like_count tally,
    comment_count tally,
    primary key (youtube_video_id, date)
) partition by range (date);

-- Rows arrive in the order of their days, so a few pages of index find one day in a month.
create index youtube_video_daily_metrics_date on youtube_video_daily_metrics
    using brin (date) with (pages_per_range = 32, autosummarize = on);

create type quota_bucket as enum ('shared', 'search', 'stats');

-- The ledger. A call is entered before it is made.
create table youtube_quota_days (
    project text not null,
    bucket quota_bucket not null,
    -- By Pacific time.
    day date not null,
    used integer not null default 0,
    -- Set when Google says that the bucket is empty, whatever `used` says.
    exhausted_until timestamptz,
    minute timestamptz,
    used_in_minute integer not null default 0,
    primary key (project, bucket, day)
) with (fillfactor = 30);

create table google_api_quota_usages (
    project text not null,
    bucket quota_bucket not null,
    hour timestamptz not null,
    units integer not null,
    primary key (hour, project, bucket)
) with (fillfactor = 70);

create table youtube_disabled_keys (
    -- The start of the key's SHA-256.
    fingerprint text primary key,
    reason text not null,
    disabled_at timestamptz not null
);

-- The API methods that were down at the last look.
create table youtube_outages (
    method text primary key,
    since timestamptz not null,
    retry_at timestamptz not null
);

create table youtube_websub_subscriptions (
    social_profile_id bigint primary key references social_profiles on delete cascade,
    -- Ends the callback's address, so that only the hub can confirm or deny a request.
    callback_id uuid not null unique default gen_random_uuid(),
    secret text not null default replace(gen_random_uuid()::text || gen_random_uuid(), '-', ''),
    -- The PUBLIC_URL that the hub was given.
    public_url text not null,
    -- The request that the hub has not verified yet.
    pending_mode text check (pending_mode in ('subscribe', 'unsubscribe')),
    requested_at timestamptz not null,
    -- The end of the lease that the hub granted.
    expires_at timestamptz,
    renewal_failures integer not null default 0,
    last_failed_at timestamptz,
    last_error text,
    last_push_at timestamptz
);

create table youtube_related_channels (
    social_profile_id bigint not null references social_profiles on delete cascade,
    related_profile_id bigint not null references social_profiles on delete cascade,
    rank integer not null,
    source text not null check (source in ('featured', 'search')),
    -- From 0 to 1: shared topics and similar size.
    score real not null,
    -- As of found_at. An untracked channel has no readings.
    followers_count tally,
    found_at timestamptz not null,
    primary key (social_profile_id, related_profile_id)
);

create index youtube_related_channels_related on youtube_related_channels (related_profile_id);

create table youtube_research_queries (
    id bigint generated always as identity primary key,
    social_profile_id bigint not null references social_profiles on delete cascade,
    query text not null,
    channel_ids text[] not null,
    created_at timestamptz not null
);

create index youtube_research_queries_profile on youtube_research_queries (social_profile_id);

-- At most one row: how often in a row auto-fill was skipped for want of quota.
create table youtube_auto_fill_backoff (
    only_row boolean primary key default true check (only_row),
    skips integer not null,
    skipped_at timestamptz not null
);

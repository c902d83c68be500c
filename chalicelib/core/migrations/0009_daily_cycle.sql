-- A profile's latest reading at or before `date`, and its change. All workspaces share the row.
-- No foreign key: checking it would cost more than writing the row, and readers join the profile.
create table dashboard_daily_rollups (
    social_profile_id bigint not null,
    date date not null,
    reading_date date not null,
    followers_count bigint,
    following_count bigint,
    post_count bigint,
    video_count bigint,
    view_count bigint,
    followers_growth_1d double precision,
    followers_growth_1d_percent double precision,
    followers_growth_7d double precision,
    followers_growth_7d_percent double precision,
    followers_growth_30d double precision,
    followers_growth_30d_percent double precision,
    platform platform not null,
    primary key (date, social_profile_id)
);

-- A day's rollup is current only while it has a finished row here.
create table dashboard_rollup_builds (
    date date primary key,
    started_at timestamptz not null,
    finished boolean not null default false
);

-- A board is one row, so it is replaced at once. Its arrays run in step, from first place to last.
create table leaderboards (
    -- Null for a global board.
    workspace_id bigint references workspaces on delete cascade,
    date date not null,
    platform platform not null,
    metric text collate "C" not null,
    profile_ids bigint[] not null,
    metric_values numeric[] not null,
    reading_dates date[] not null,
    unique nulls not distinct (workspace_id, platform, metric, date)
) with (toast_tuple_target = 8160);  -- Compressing a board takes longer than ranking it.

create index leaderboards_date on leaderboards (date);

-- The boards with a row for each place.
create view leaderboard_snapshots as
select workspace_id, date, platform, metric, place, social_profile_id, value, reading_date
from leaderboards, unnest(profile_ids, metric_values, reading_dates)
    with ordinality places (social_profile_id, value, reading_date, place);

-- Events that call for new boards. No key, so that noting one never waits for a lock.
create table dashboard_refresh_requests (
    reason text not null,
    -- Seen by the rebuild that is under way, which deletes the row when it ends.
    taken boolean not null default false
);

-- Each day's progress as last counted.
create table daily_scrape_progress (
    date date not null,
    platform platform not null,
    due integer not null,
    done integer not null,
    failed integer not null,
    primary key (date, platform)
);

-- The profiles that were given a bonus scrape. A day's rows are what the daily cap counts.
create table bonus_scrapes (
    date date not null,
    social_profile_id bigint not null,
    primary key (date, social_profile_id)
);

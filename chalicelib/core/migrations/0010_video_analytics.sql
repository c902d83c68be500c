create type subscriber_tier as enum (
    'under_10k', 'under_100k', 'under_1m', 'under_10m', 'from_10m', 'unknown'
);
create type video_age as enum ('to_7_days', 'to_30_days', 'older');

-- There is a partition for each month, as for the readings, so a day's inserts touch only that
-- month's index. latest_video_score() reads a video's newest row.
create table youtube_video_scores (
    youtube_video_id integer not null references youtube_videos on delete cascade,
    date date not null,
    -- From 0 to 100.
    score real not null,
    -- The parts, and each one's percentile in the group. Null where a count is unknown.
    velocity real,
    reach real,
    engagement real,
    velocity_percentile real,
    reach_percentile real,
    engagement_percentile real,
    outlier_multiple real,
    -- The videos that this one was compared with. Null is "any": the group was widened.
    group_size integer not null,
    group_tier subscriber_tier,
    group_age video_age,
    group_is_short boolean,
    -- False if calculated before the day was over. The next run replaces such a score.
    is_final boolean not null,
    primary key (youtube_video_id, date)
) partition by range (date);

create index youtube_video_scores_date on youtube_video_scores
    using brin (date) with (pages_per_range = 32, autosummarize = on);

-- Seven rows for a channel. All figures but shorts_count and hour_distribution leave Shorts out.
create table youtube_publishing_stats (
    social_profile_id bigint not null references social_profiles on delete cascade,
    -- ISO, in UTC: 1 is Monday.
    day_of_week smallint not null,
    best_hour_utc smallint,
    calculated_on date not null,
    video_count integer not null,
    shorts_count integer not null,
    vfr_median double precision,
    vfr_p25 double precision,
    vfr_p75 double precision,
    engagement_rate_median double precision,
    like_to_view_ratio_median double precision,
    -- From the last run on an earlier day.
    prev_vfr_median double precision,
    prev_video_count integer,
    -- An array of 24 numbers: the uploads in each UTC hour.
    hour_distribution jsonb not null,
    primary key (social_profile_id, day_of_week)
) with (fillfactor = 50);

-- Coverage. videos_with_metrics and the six missing_ columns add up to total_videos.
create table youtube_video_stats_daily_aggregations (
    date date primary key,
    total_videos integer not null,
    videos_with_metrics integer not null,
    eligible_videos integer not null,
    eligible_with_metrics integer not null,
    -- Null on a day without eligible videos.
    coverage_percent numeric generated always as (
        round(100.0 * eligible_with_metrics / nullif(eligible_videos, 0), 2)) stored,
    missing_removed integer not null,
    missing_sync_disabled integer not null,
    missing_tracking_disabled integer not null,
    missing_before_cutoff integer not null,
    missing_over_limit integer not null,
    missing_not_synced integer not null,
    auto_sync_profiles integer not null,
    pro_profiles integer not null,
    standard_profiles integer not null,
    pro_eligible_videos integer not null,
    standard_eligible_videos integer not null,
    -- Among the eligible videos.
    shorts_total integer not null,
    shorts_with_metrics integer not null,
    calculated_at timestamptz not null
);

-- Finds the videos before a channel's cutoff without reading those that its first sync took.
create index youtube_videos_after_first_sync on youtube_videos (social_profile_id, published_at)
    where not taken_by_first_sync and removed_at is null;

-- Stored files that nothing refers to any more, and that storage refused to delete.
create table undeleted_files (
    key text collate "C" primary key,
    first_failed_at timestamptz not null
);

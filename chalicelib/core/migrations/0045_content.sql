create type content_kind as enum ('video', 'short', 'image', 'carousel', 'reel');
create type multiple_basis as enum ('same_age', 'lifetime');

-- Each video and post with what it is ranked by. The counts are copied here because an index on
-- them in their own tables would slow down every reading.
create table content_figures (
    id bigint generated always as identity,
    social_profile_id bigint not null references social_profiles on delete cascade,
    published_at timestamptz not null,
    read_at timestamptz,
    view_count bigint,
    like_count bigint,
    comment_count bigint,
    engagement_rate double precision,
    views_gained bigint,
    gained_since date,
    gained_until date,
    usual_views double precision,
    outlier_multiple double precision,
    outlier_basis multiple_basis,
    -- Null where lifetime views are compared.
    outlier_age_days integer,
    score real,
    kind content_kind not null,
    -- From this day on the row is out of date, even if nothing is read.
    stale_on date,
    -- Its kind and its band of ages; see shelves.py.
    shelf smallint not null,
    gain_estimated boolean,
    gain_partial boolean,
    -- The platform's own id of the video or post.
    content_id text collate "C" not null,
    primary key (social_profile_id, content_id)
);

-- The time at the end of each ranking lets a scan pass over other days without visiting the table.
create index content_by_time on content_figures (shelf, published_at, id);
create index content_by_views on content_figures (shelf, view_count, id, published_at)
    where view_count is not null;
create index content_by_gain on content_figures (shelf, views_gained, id, published_at)
    where views_gained is not null;
create index content_by_engagement on content_figures (shelf, engagement_rate, id, published_at)
    where engagement_rate is not null;
create index content_by_score on content_figures (shelf, score, id, published_at)
    where score is not null;
create index content_by_multiple on content_figures (shelf, outlier_multiple, id, published_at)
    where outlier_multiple is not null;
create index content_by_staleness on content_figures (stale_on) where stale_on is not null;

-- Profiles whose content has changed. One may be here many times, so that no writer waits.
create table content_refresh_requests (social_profile_id bigint not null);

create index content_refresh_requests_profile on content_refresh_requests (social_profile_id);

insert into content_refresh_requests select id from social_profiles;

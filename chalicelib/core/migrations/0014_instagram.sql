-- As of the last reading that told them. An empty text says that the profile has none.
alter table social_profiles add biography text, add category text, add website text;

update social_profiles set
    biography = profile_data ->> 'biography',
    category = profile_data ->> 'category',
    website = profile_data ->> 'website'
where platform = 'instagram' and profile_data ?| array['biography', 'category', 'website'];

-- True while a reader inside Postbox works as this client. Such a reader needs no token.
alter table collector_clients add is_built_in boolean not null default false;

-- Until then the job is left to browsers, because the built-in reader cannot see its profile.
alter table collector_jobs add needs_browser_until timestamptz;

create index collector_jobs_needing_browser on collector_jobs (source, position)
    where needs_browser_until is not null and finished_at is null;

create type post_kind as enum ('image', 'carousel', 'reel');

-- No index holds a column that a reading changes, so those updates stay on their page.
create table instagram_posts (
    social_profile_id bigint not null references social_profiles on delete cascade,
    published_at timestamptz not null,
    -- When the likes and comments were read.
    read_at timestamptz not null,
    -- Not every reader sees views, so they have a time of their own.
    views_read_at timestamptz,
    like_count tally,
    comment_count tally,
    view_count tally,
    kind post_kind not null,
    shortcode text collate "C" not null,
    caption text,
    primary key (social_profile_id, shortcode)
) with (fillfactor = 70);

create index instagram_posts_newest on instagram_posts (social_profile_id, published_at, shortcode);

-- The calls to Meta's API of the last hour. A call is entered before it is made.
create table instagram_api_calls (made_at timestamptz not null);

create index instagram_api_calls_time on instagram_api_calls (made_at);

create type instagram_api_stop as enum ('throttled', 'unavailable', 'broken');

-- What the API reader remembers between runs. There is always exactly one row.
create table instagram_api_state (
    only_row boolean primary key default true check (only_row),
    -- A digest of the settings that were last tried.
    credentials text,
    -- Why the reader has stopped; null while it reads.
    stop instagram_api_stop,
    reason text,
    stopped_at timestamptz,
    resume_at timestamptz,
    -- Fields that Meta refused. They are asked for again a day later.
    refused_fields text[] not null default '{}',
    refused_at timestamptz
);

insert into instagram_api_state default values;

-- Handles that Meta's API did not show. The handle may have no profile yet.
create table instagram_api_unseen (
    handle text collate "C" primary key,
    asked_at timestamptz not null
);

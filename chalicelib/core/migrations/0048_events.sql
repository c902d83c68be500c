create type event_kind as enum (
    'surge', 'drop', 'milestone', 'gone_private', 'gone_public', 'renamed', 'new_name',
    'missing', 'back', 'lost_handle', 'hit');

create table events (
    id bigint generated always as identity primary key,
    social_profile_id bigint not null references social_profiles on delete cascade,
    occurred_at timestamptz not null,
    raised_at timestamptz not null,
    kind event_kind not null,
    -- What makes two events of a kind the same: a day, a milestone, a video's id or a time.
    key text not null,
    summary text not null,
    details jsonb not null,
    unique (social_profile_id, kind, key)
);

create index events_newest on events (occurred_at, id);

-- Each profile as events:detect last saw it.
create table event_baselines (
    social_profile_id bigint primary key references social_profiles on delete cascade,
    read_at timestamptz,
    is_private boolean,
    is_missing boolean not null,
    has_lost_handle boolean not null,
    handle text collate "C",
    title text
);

-- What happened before there were events is not news.
insert into event_baselines
select id, last_scraped_at, is_private, missing_since is not null, lost_handle is not null,
    coalesce(handle, lost_handle), title
from social_profiles;

create type webhook_pace as enum ('at_once', 'daily', 'weekly');

create table workspace_webhooks (
    workspace_id bigint primary key references workspaces on delete cascade,
    url text not null,
    signing_secret text not null,
    pace webhook_pace not null,
    -- Events up to this one were sent, or are older than the webhook.
    told_event_id bigint not null,
    delivered_at timestamptz,
    failures integer not null default 0,
    error text,
    retry_at timestamptz
);

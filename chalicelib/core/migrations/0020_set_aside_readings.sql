-- An accepted reading is in the history too. Its row stays here as the record of the decision.
create type reading_state as enum ('held', 'accepted', 'rejected', 'voided');

-- Why a reading was held. The last three ask which account the profile is.
create type reading_doubt as enum (
    'impossible', 'zero', 'jump', 'spike', 'other_link', 'returned', 'renamed', 'stranger');

-- Readings that are kept out of a profile's history. A day may have several.
create table set_aside_readings (
    id bigint generated always as identity primary key,
    social_profile_id bigint not null references social_profiles on delete cascade,
    state reading_state not null,
    -- Null for a reading that was voided without ever being held.
    doubt reading_doubt,
    -- A sentence for admins.
    reason text not null,
    set_aside_at timestamptz not null,
    -- These are the columns of social_profile_daily_metrics. Imported history has no collector.
    date date not null,
    taken_at timestamptz not null,
    collector_client_id uuid,
    followers_count tally,
    following_count tally,
    post_count tally,
    video_count tally,
    view_count tally,
    daily_raw jsonb,
    -- A collector's job, its whole result and its posts. Accepting the reading stores them.
    job_id uuid,
    result jsonb,
    posts jsonb,
    decided_at timestamptz,
    -- An admin's name, or what settled it, such as 'a second opinion'.
    decided_by text
);

create index set_aside_readings_profile on set_aside_readings (social_profile_id, date);
create index set_aside_readings_held on set_aside_readings (social_profile_id) where state = 'held';

-- Handles that a profile used to have, until another account is shown to have one.
create table earlier_handles (
    platform platform not null,
    handle text collate "C" not null,
    -- Deferred and without a cascade, so that these outlive an erasure, which replaces the
    -- profile's row with a marker of the same id.
    social_profile_id bigint not null references social_profiles deferrable initially deferred,
    replaced_at timestamptz not null,
    primary key (platform, handle)
);

create index earlier_handles_profile on earlier_handles (social_profile_id);

-- When another account takes a profile's handle, `handle` becomes null and these say so.
alter table social_profiles add lost_handle text collate "C", add handle_lost_at timestamptz;

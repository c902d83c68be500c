-- Each profile in the form of event_baselines.
create or replace function present_standings() returns table (
    id bigint, read_at timestamptz, is_private boolean, is_missing boolean,
    has_lost_handle boolean, handle text, title text
) language sql stable as $$
    select id, last_scraped_at as read_at, is_private, missing_since is not null as is_missing,
        lost_handle is not null as has_lost_handle, coalesce(handle, lost_handle) as handle, title
    from social_profiles
$$;

-- Whether the reading that raised the event was voided. Such an event is not shown or sent, and
-- returns if the reading is restored.
create or replace function is_voided(event events) returns boolean language sql stable as $$
    select event.kind not in ('renamed', 'missing', 'lost_handle', 'hit') and exists (
        select from set_aside_readings
        where social_profile_id = event.social_profile_id and state = 'voided'
          and date = (event.occurred_at at time zone 'UTC')::date and taken_at >= event.occurred_at)
$$;

-- For a merge. An event that both profiles have stays once.
create or replace function move_events(p_from bigint, p_into bigint)
returns void language sql as $$
    update events moved set social_profile_id = p_into
    where social_profile_id = p_from and not exists (
        select from events where social_profile_id = p_into and kind = moved.kind and key = moved.key)
$$;

-- What a workspace's webhook has yet to tell, of the events raised up to p_until.
create or replace function untold_events(p_workspace bigint, p_until timestamptz)
returns setof events language sql stable as $$
    select event.* from workspace_webhooks hook
    join events event on event.id > hook.told_event_id
    join watchers watcher on watcher.workspace_id = hook.workspace_id
        and watcher.social_profile_id = event.social_profile_id
    join social_profiles profile on profile.id = event.social_profile_id
    where hook.workspace_id = p_workspace and event.raised_at between watcher.created_at and p_until
      and is_visible(profile) and not is_voided(event)
$$;

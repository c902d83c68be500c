-- Making two profiles one.

-- Of two readings of one day, the one taken later stays and the other is set aside.
create or replace function merge_readings(p_from bigint, p_into bigint, p_now timestamptz)
returns void language sql as $$
    with displaced as (
        delete from social_profile_daily_metrics loser using social_profile_daily_metrics winner
        where loser.date = winner.date
          and loser.social_profile_id in (p_from, p_into)
          and winner.social_profile_id in (p_from, p_into)
          and (loser.taken_at, loser.social_profile_id = p_into)
              < (winner.taken_at, winner.social_profile_id = p_into)
        returning loser
    )
    select set_aside_as_replaced(loser, p_now) from displaced;
    update social_profile_daily_metrics set social_profile_id = p_into
    where social_profile_id = p_from;
    update set_aside_readings set social_profile_id = p_into where social_profile_id = p_from;
$$;

-- A watcher's row is moved rather than made anew, so that what a workspace keeps on it stays.
create or replace function merge_watchers(p_from bigint, p_into bigint)
returns void language sql as $$
    select merge_rosters(p_from, p_into);
    update watchers moved set social_profile_id = p_into
    where social_profile_id = p_from and not exists (
        select from watchers where social_profile_id = p_into and workspace_id = moved.workspace_id)
$$;

-- Moves everything of p_from to p_into and deletes p_from. p_handle, which is the handle of one of
-- the two, stays in use, and the other is remembered. The caller has locked both profiles.
create or replace function merge_profiles(
    p_from bigint, p_into bigint, p_handle text, p_now timestamptz
) returns void language plpgsql as $$
declare
    v_from social_profiles;
    v_into social_profiles;
    v_newer social_profiles;
    v_named social_profiles;
begin
    select * into v_from from social_profiles where id = p_from;
    select * into v_into from social_profiles where id = p_into;
    v_newer := case when v_from.last_scraped_at > coalesce(v_into.last_scraped_at, '-infinity')
        then v_from else v_into end;
    v_named := case when v_from.handle = p_handle then v_from else v_into end;

    perform outdate_boards(min(date), max(date)) from social_profile_daily_metrics
    where social_profile_id in (p_from, p_into);
    perform merge_readings(p_from, p_into, p_now), merge_watchers(p_from, p_into),
        move_posts(v_from.platform, p_from, p_into), move_events(p_from, p_into);
    update earlier_handles set social_profile_id = p_into where social_profile_id = p_from;
    -- `storage:retry-deletions` deletes the picture, and the next reading copies the right one.
    insert into undeleted_files select v_from.thumbnail_path, p_now
    where v_from.thumbnail_path is not null on conflict do nothing;
    delete from social_profiles where id = p_from;

    if v_named.id = p_from then
        perform give_handle(p_into, p_handle, p_now);
    else
        perform remember_handle(v_from, p_into, p_now),
            cancel_job_of_old_handle(v_from.platform, v_from.handle, p_now),
            move_job_results(v_from.platform, v_from.handle, coalesce(p_handle, v_from.handle));
    end if;
    update social_profiles set
        external_id = coalesce(v_named.external_id, v_into.external_id, v_from.external_id),
        id_unconfirmed_since = greatest(id_unconfirmed_since, v_from.id_unconfirmed_since),
        title = coalesce(v_newer.title, title, v_from.title),
        profile_type = coalesce(v_newer.profile_type, profile_type, v_from.profile_type),
        is_private = coalesce(v_newer.is_private, is_private, v_from.is_private),
        is_verified = coalesce(v_newer.is_verified, is_verified, v_from.is_verified),
        profile_data = coalesce(v_newer.profile_data, profile_data, v_from.profile_data),
        biography = coalesce(v_newer.biography, biography, v_from.biography),
        category = coalesce(v_newer.category, category, v_from.category),
        website = coalesce(v_newer.website, website, v_from.website),
        last_scraped_at = v_newer.last_scraped_at,
        tracking_enabled = tracking_enabled or v_from.tracking_enabled,
        blocked_at = least(blocked_at, v_from.blocked_at),
        created_at = least(created_at, v_from.created_at)
    where id = p_into;
end $$;

-- A held reading waits in set_aside_readings until it is accepted or rejected.

-- p_result has the counts under their columns' names. Returns the held reading's id.
create or replace function hold_reading(
    p_profile bigint, p_taken_at timestamptz, p_result jsonb, p_doubt reading_doubt, p_reason text,
    p_now timestamptz, p_client uuid default null, p_job uuid default null,
    p_posts jsonb default null
) returns bigint language sql as $$
    insert into set_aside_readings (
        social_profile_id, state, doubt, reason, set_aside_at, date, taken_at, collector_client_id,
        followers_count, following_count, post_count, video_count, view_count, daily_raw,
        job_id, result, posts)
    values (
        p_profile, 'held', p_doubt, p_reason, p_now, (p_taken_at at time zone 'UTC')::date,
        p_taken_at, p_client, (p_result ->> 'followers_count')::bigint,
        (p_result ->> 'following_count')::bigint, (p_result ->> 'post_count')::bigint,
        (p_result ->> 'video_count')::bigint, (p_result ->> 'view_count')::bigint,
        nullif(p_result -> 'daily_raw', 'null'), p_job,
        case when p_client is not null then p_result end, p_posts)
    returning id
$$;

-- Stores a held or rejected reading under its own date, and has the boards rebuilt. A result with
-- another account's id first joins or parts the profiles, and if it is a stranger's it is then
-- rejected instead. Returns false if there was nothing to decide.
create or replace function accept_reading(p_id bigint, p_by text, p_now timestamptz)
returns boolean language plpgsql as $$
declare
    v_held set_aside_readings;
    v_profile social_profiles;
begin
    select * into v_held from set_aside_readings where id = p_id;
    perform lock_profile_and_job(v_held.social_profile_id);
    select * into v_held from set_aside_readings
    where id = p_id and state in ('held', 'rejected') for update;
    if not found then
        return false;
    end if;
    if questions_identity(v_held) then
        -- The result says who has one handle, which the profile may since have lost or left.
        if not exists (
            select from social_profiles
            where id = v_held.social_profile_id and handle = handle_in(v_held.result)
        ) then
            return false;
        elsif not settle_identity(v_held, p_by, p_now) then
            return true;
        end if;
    end if;

    update set_aside_readings set state = 'accepted', decided_at = p_now, decided_by = p_by
    where id = p_id returning * into v_held;
    select * into v_profile from social_profiles where id = v_held.social_profile_id;
    -- The profile's name, picture and standing follow only the latest news of it.
    if v_held.result is not null and v_profile.handle is not null and (
        v_profile.last_scraped_at > v_held.taken_at or v_profile.last_not_found_on > v_held.date
    ) is not true then
        perform store_result(
            v_profile.platform, v_profile.handle, v_held.collector_client_id, v_held.result,
            v_held.taken_at);
    else
        update social_profiles set last_scraped_at = greatest(last_scraped_at, v_held.taken_at)
        where id = v_profile.id;
        perform store_reading(
            v_profile.id, v_held.taken_at, v_held.collector_client_id, v_held.followers_count,
            v_held.following_count, v_held.post_count, v_held.video_count, v_held.view_count,
            v_held.daily_raw);
    end if;
    perform store_posts(v_profile.platform, v_profile.id, v_held.posts, v_held.taken_at),
        count_as_confirmed(v_held.job_id), outdate_boards(v_held.date);
    return true;
end $$;

-- Returns false unless the reading was held.
create or replace function reject_reading(p_id bigint, p_by text, p_now timestamptz)
returns boolean language plpgsql as $$
begin
    update set_aside_readings set state = 'rejected', decided_at = p_now, decided_by = p_by
    where id = p_id and state = 'held';
    return found;
end $$;

-- What becomes of a result that is doubtful, or that answers an earlier doubt.

-- The job stays completed, and counts as its collector's failure until the reading is confirmed.
create or replace function count_as_unconfirmed(job collector_jobs, p_reason text, p_now timestamptz)
returns void language sql as $$
    select record_failure(job.collector_client_id, job.id, 'doubtful_reading', p_reason, p_now);
    update collector_jobs set error_code = 'doubtful_reading', error_message = p_reason
    where id = job.id;
    select note_failed_job(profile_id_of(job.source, job.handle), job.created_at);
$$;

create or replace function count_as_confirmed(p_job uuid) returns void language sql as $$
    delete from collector_failures where job_id = p_job and error_code = 'doubtful_reading';
    update collector_jobs set error_code = null, error_message = null
    where id = p_job and error_code = 'doubtful_reading';
$$;

-- Whether the job's collector may confirm the held reading. Its own it may confirm only on a later
-- day, when others have had their chance, and while most of its other readings since are plausible.
create or replace function may_confirm(job collector_jobs, held set_aside_readings)
returns boolean language plpgsql stable as $$
begin
    if job.collector_client_id <> held.collector_client_id then
        return true;
    end if;
    return (job.finished_at at time zone 'UTC')::date > held.date
        and (job.finished_at >= held.taken_at + interval '12 hours' or not has_other_collector(
            array[job.collector_client_id], job.finished_at - interval '24 hours', job.finished_at))
        and (
            select coalesce(avg((error_code is null)::integer) > 0.5, true) from (
                select error_code from collector_jobs other
                where finished_at >= held.date::timestamp at time zone 'UTC' and status = 'completed'
                  and collector_client_id = job.collector_client_id and handle <> job.handle
                  and (error_code is null or not profile_is_to_blame(other.id))
                order by finished_at desc limit 20) latest);
end $$;

create or replace function repeats_count(
    job collector_jobs, held set_aside_readings, p_limits jsonb
) returns boolean language sql stable as $$
    select counts_agree(
        held.followers_count, (job.result ->> 'followers_count')::bigint,
        (job.finished_at at time zone 'UTC')::date - held.date, p_limits)
$$;

-- Accepts the held readings of the job's profile that its result confirms. Nothing confirms an
-- impossible count, another profile's link, or a page without any counts, such as an age gate.
-- p_doubt is the doubt about the job's own result.
create or replace function confirm_held_readings(
    job collector_jobs, p_doubt reading_doubt, p_limits jsonb, p_now timestamptz
) returns void language plpgsql as $$
declare
    held set_aside_readings;
    v_id bigint;
    v_by text;
    v_count bigint := job.result ->> 'followers_count';
    v_old bigint := (select followers from last_followers(profile_id_of(job.source, job.handle)));
begin
    foreach v_id in array array(
        select id from set_aside_readings
        where social_profile_id = profile_id_of(job.source, job.handle) and state = 'held'
          and doubt in ('zero', 'jump', 'renamed', 'stranger') and collector_client_id is not null
        order by taken_at, id
    ) loop
        select * into held from set_aside_readings where id = v_id and state = 'held';
        continue when not found or not may_confirm(job, held);
        v_by := case when job.collector_client_id = held.collector_client_id
            then 'a later reading' else 'a second opinion' end;
        if questions_identity(held) then
            continue when held.result ->> 'external_id' is distinct from job.result ->> 'external_id';
            continue when not settle_identity(held, v_by, p_now);
        elsif held.doubt in ('zero', 'jump') then
            -- Another account's count says nothing about this one's.
            continue when p_doubt in ('renamed', 'stranger');
            -- A count that is near both speaks for the one that it is nearer to.
            continue when abs(v_count - held.followers_count) > abs(v_count - v_old);
        end if;
        if greatest(held.followers_count, held.following_count, held.post_count) > 0
            and repeats_count(job, held, p_limits) then
            perform accept_reading(held.id, v_by, p_now);
        end if;
    end loop;
end $$;

create or replace function hold_result(
    job collector_jobs, p_doubt reading_doubt, p_posts jsonb, p_linked_handle text, p_now timestamptz
) returns void language plpgsql as $$
declare
    -- An import whose first reading is held gets its profile all the same, without any figures.
    v_profile bigint := ensure_profile(job.source, job.handle, p_now);
    v_reason text := reason_for_doubt(p_doubt, v_profile, job.result, p_linked_handle);
    -- Just after the next day's first planning run, so that a lone collector reads others first.
    v_next_day timestamptz := least(
        date_trunc('day', p_now, 'UTC') + interval '24 hours 10 minutes', p_now + interval '24 hours');
begin
    perform hold_reading(
        v_profile, p_now, job.result, p_doubt, v_reason, p_now, job.collector_client_id, job.id,
        p_posts);
    if p_doubt = 'returned' then
        -- Only an admin can tell. This keeps a missing profile's tries a week apart meanwhile.
        perform note_failed_job(v_profile, p_now);
        return;
    end if;
    perform count_as_unconfirmed(job, v_reason, p_now);
    if has_other_collector(answered_by(job), p_now - interval '24 hours', p_now) then
        perform ask_second_opinion(job, true, greatest(v_next_day, p_now + interval '12 hours'));
    else
        perform ask_second_opinion(job, false, v_next_day);
    end if;
end $$;

-- Settles what the completed job's result can settle, and then holds or stores it. Returns the
-- profile's id if it was stored.
create or replace function weigh_result(
    p_job uuid, p_posts jsonb, p_linked_handle text, p_limits jsonb, p_now timestamptz
) returns bigint language plpgsql as $$
declare
    job collector_jobs;
    v_profile social_profiles;
    v_verdict record;
begin
    select * into job from collector_jobs where id = p_job;
    select * into v_profile from social_profiles
    where id = profile_id_of(job.source, job.handle) for no key update;
    if v_profile.sanitized_at is not null then
        return null;
    end if;

    v_verdict := judge_result(job.source, job.handle, job.result, p_linked_handle, p_limits, p_now);
    if v_verdict.has_held
        and (v_verdict.doubt in ('impossible', 'other_link', 'returned')) is not true then
        perform confirm_held_readings(job, v_verdict.doubt, p_limits, p_now);
        -- The result is that of a stranger whom nobody asked for, or of an erased account.
        if profile_id_of(job.source, job.handle) is null and not job.awaited or exists (
            select from social_profiles
            where id = v_profile.id and blocked_at is distinct from v_profile.blocked_at
        ) then
            return null;
        end if;
        v_verdict := judge_result(job.source, job.handle, job.result, null, p_limits, p_now);
    end if;
    if v_verdict.doubt is not null then
        perform hold_result(job, v_verdict.doubt, p_posts, p_linked_handle, p_now);
        return null;
    end if;

    -- A result without an id refutes a doubt about identity only by a different count.
    perform reject_reading(id, 'a later reading', p_now) from set_aside_readings held
    where social_profile_id = profile_id_of(job.source, job.handle) and state = 'held'
      and collector_client_id is not null
      and not (questions_identity(held) and job.result ->> 'external_id' is null
          and repeats_count(job, held, p_limits));
    return store_result(job.source, job.handle, job.collector_client_id, job.result, p_now);
end $$;

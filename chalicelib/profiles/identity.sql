-- Which account a profile is. Where a result has the platform's id, the id is the profile.

-- Whether accepting the reading would join or part profiles.
create or replace function questions_identity(held set_aside_readings) returns boolean
language sql stable as $$
    select held.doubt in ('renamed', 'stranger') and external_id is distinct from
        held.result ->> 'external_id'
    from social_profiles where id = held.social_profile_id
$$;

create or replace function remember_handle(profile social_profiles, p_heir bigint, p_now timestamptz)
returns void language sql as $$
    insert into earlier_handles select profile.platform, profile.handle, p_heir, p_now
    where profile.handle is not null
    on conflict (platform, handle) do update
        set social_profile_id = excluded.social_profile_id, replaced_at = excluded.replaced_at
$$;

-- No other profile may have the handle. The one that the profile had until now is remembered.
create or replace function give_handle(p_profile bigint, p_handle text, p_now timestamptz)
returns void language plpgsql as $$
declare
    v_old social_profiles;
begin
    select * into v_old from social_profiles where id = p_profile;
    if v_old.handle <> p_handle then
        perform remember_handle(v_old, p_profile, p_now),
            cancel_job_of_old_handle(v_old.platform, v_old.handle, p_now),
            move_job_results(v_old.platform, v_old.handle, p_handle);
    end if;
    delete from earlier_handles where platform = v_old.platform and handle = p_handle;
    update social_profiles set
        handle = p_handle, canonical_url = null, lost_handle = null, handle_lost_at = null,
        -- An admin who gives a lost handle back says that the stored id was the wrong one.
        external_id = case when lost_handle = p_handle then null else external_id end,
        not_found_days = 0, last_not_found_on = null, failed_job_at = null, missing_since = null
    where id = p_profile;
end $$;

-- The profile keeps its history and watchers. It counts as missing until it gets a new handle.
create or replace function lose_handle(profile social_profiles, p_now timestamptz)
returns void language plpgsql as $$
begin
    perform cancel_job_of_old_handle(profile.platform, profile.handle, p_now),
        forget_job_results(profile.platform, profile.handle);
    update social_profiles set
        handle = null, canonical_url = null, lost_handle = handle, handle_lost_at = p_now,
        missing_since = coalesce(missing_since, p_now), last_not_found_on = null,
        failed_job_at = null
    where id = profile.id;
end $$;

-- Acts on the held result's id, which has been confirmed. Returns whether the reading, which may
-- by then be another profile's, can still be accepted.
create or replace function settle_identity(held set_aside_readings, p_by text, p_now timestamptz)
returns boolean language plpgsql as $$
declare
    v_id text := held.result ->> 'external_id';
    v_profile social_profiles;
    v_owner social_profiles;
begin
    select * into v_profile from social_profiles where id = held.social_profile_id;
    select * into v_owner from social_profiles
    where id = profile_id_by_account(v_profile.platform, v_id) for no key update;
    perform count_as_confirmed(job_id) from set_aside_readings
    where social_profile_id = v_profile.id and state = 'held' and result ->> 'external_id' = v_id;

    if held.doubt = 'stranger' or v_profile.external_id is not null then
        perform lose_handle(v_profile, p_now);
        if v_owner.id is not null and v_owner.sanitized_at is null then
            update set_aside_readings set social_profile_id = v_owner.id
            where social_profile_id = v_profile.id and result ->> 'external_id' = v_id;
            perform give_handle(v_owner.id, v_profile.handle, p_now);
            -- Here the id is proven, even if the owner had once lost this very handle.
            update social_profiles set external_id = v_id where id = v_owner.id;
        end if;
    elsif v_owner.sanitized_at is not null then
        -- An erased account stays erased under its new handle. Erasing also deletes files, which
        -- takes a worker, so the profile is hidden until then.
        update social_profiles set blocked_at = p_now where id = v_profile.id;
        perform enqueue_tasks('admin', 'erase_renamed_profile',
            jsonb_build_array(jsonb_build_object('profile_id', v_profile.id)), p_now, null);
    else
        if v_owner.id is not null then
            perform merge_profiles(v_profile.id, v_owner.id, v_profile.handle, p_now);
        end if;
        return true;
    end if;

    perform reject_reading(id, p_by, p_now) from set_aside_readings
    where social_profile_id = v_profile.id and state = 'held' and collector_client_id is not null;
    return v_owner.id is not null and v_owner.sanitized_at is null;
end $$;

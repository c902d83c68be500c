-- The profile that has the handle, or else the one that had it. It may be an erased one's marker.
create or replace function profile_id_by_any_handle(p_platform platform, p_handle text)
returns bigint language sql stable as $$
    select coalesce(profile_id_of(p_platform, p_handle), (
        select social_profile_id from earlier_handles
        where platform = p_platform and handle = p_handle))
$$;

-- Call it before deleting a profile's row for good.
create or replace function forget_earlier_handles(p_profile bigint) returns void
language sql as $$
    delete from earlier_handles where social_profile_id = p_profile
$$;

-- What tells two pictures apart. Instagram serves one picture from changing hosts, with a new
-- signature in the query each time.
create or replace function picture_path(p_url text) returns text language sql immutable as $$
    select substr(split_part(p_url, '?', 1), length(split_part(p_url, '/', 1))
        + length(split_part(p_url, '/', 3)) + 3)
$$;

-- Asks for a copy of the profile's picture unless the stored copy already shows it.
create or replace function request_picture_copy(
    p_profile bigint, p_url text, p_copied_url text, p_now timestamptz
) returns void language plpgsql as $$
begin
    if p_url <> '' and picture_path(p_url) is distinct from picture_path(p_copied_url) then
        perform enqueue_tasks('thumbnails', 'copy_profile_picture',
            jsonb_build_array(jsonb_build_object('profile_id', p_profile)), p_now, null);
    end if;
end $$;

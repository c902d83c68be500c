-- A reference is what a list's link or handle is parsed into.

-- The references that a stored profile is known to have, its key first.
create or replace function references_of(profile social_profiles) returns text[]
language sql immutable as $$
    select array_remove(case profile.platform
        when 'instagram' then array[profile.handle]
        when 'youtube' then array[profile.external_id, '@' || profile.handle] end, null)
$$;

-- A link that is parsed into this reference again.
create or replace function url_by_reference(p_platform platform, p_reference text) returns text
language sql immutable as $$
    select case when p_platform = 'youtube' and starts_with(p_reference, 'video/')
            then 'https://www.youtube.com/watch?v=' || substr(p_reference, 7)
        when p_platform = 'youtube' and p_reference ~ '^@|/'
            then 'https://www.youtube.com/' || p_reference
        else url_by_key(p_platform, p_reference) end
$$;

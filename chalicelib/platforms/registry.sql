-- What queries need to know about each platform. Postgres folds these into the calling query.

-- A profile's page, as a link that the importers read. The key is a handle or an external id,
-- whichever identifies a profile on that platform.
create or replace function url_by_key(p_platform platform, p_key text) returns text
language sql immutable as $$
    select case p_platform
        when 'instagram' then 'https://www.instagram.com/' || p_key || '/'
        when 'youtube' then 'https://www.youtube.com/channel/' || p_key end
$$;

create or replace function profile_url(profile social_profiles) returns text
language sql immutable as $$
    select case profile.platform
        when 'instagram' then url_by_key('instagram', profile.handle)
        when 'youtube' then url_by_key('youtube', profile.external_id) end
$$;

-- Each branch spells out its platform, since it could not use a partial index otherwise.
create or replace function profile_by_key(p_platform platform, p_key text)
returns setof social_profiles language sql stable as $$
    select * from social_profiles
    where p_platform = 'instagram' and platform = 'instagram' and handle = p_key
    union all
    select * from social_profiles
    where p_platform = 'youtube' and platform = 'youtube' and external_id = p_key
$$;

-- The keys of the stored files that the platforms' own tables name.
create or replace function platform_files() returns setof text language sql stable as $$
    select unnest(thumbnail_keys(video)) from youtube_videos video
$$;

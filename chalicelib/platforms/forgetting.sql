-- What an erasure needs from the platforms.

-- Takes the handles out of the platforms' tables that have no foreign key to a profile.
create or replace function forget_on_platform(p_platform platform, p_handles text[])
returns void language sql as $$
    select forget_instagram_handles(p_handles) where p_platform = 'instagram'
$$;

-- The references by which an import can name a profile through its content.
create or replace function content_references(p_profile bigint) returns setof text
language sql stable as $$
    select 'video/' || video_id from youtube_videos where social_profile_id = p_profile
$$;

-- One row: 'pro', 'standard' or 'off' for a channel, and null for another platform's profile.
-- It returns a table so that Postgres folds it into the calling query.
create or replace function video_sync_mode(p_profile bigint, p_platform platform, p_pro boolean)
returns table (mode text) language sql stable as $$
    select case when p_platform <> 'youtube' then null
        when p_pro then 'pro'
        when (select auto_sync_enabled from youtube_video_syncs where social_profile_id = p_profile)
            then 'standard'
        else 'off' end
$$;

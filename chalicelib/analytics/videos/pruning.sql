-- The channels whose videos and readings the prune commands spare.
create or replace function protected_channels() returns table (id bigint)
language sql stable as $$
    select p.id from social_profiles p join youtube_video_syncs s on s.social_profile_id = p.id
    where p.platform = 'youtube' and p.tracking_enabled and p.pro_enabled and s.auto_sync_enabled
$$;

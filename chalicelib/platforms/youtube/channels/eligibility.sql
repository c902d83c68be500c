-- Which videos the sync reads. The planner inlines these functions. Use them together:
--   from syncing_channels(50, 100) c, eligible_videos(c.id, c.start_date, c.video_limit) v

-- Every YouTube channel, with what decides whether its videos are synced, and how many.
create or replace function video_channels(p_max_videos integer, p_pro_max_videos integer)
returns table (
    id bigint, external_id text, pro_enabled boolean, is_tracked boolean, sync_enabled boolean,
    start_date date, video_limit integer, last_scraped_at timestamptz
) language sql stable as $$
    select p.id, p.external_id, p.pro_enabled, is_plannable(p), s.auto_sync_enabled is true,
        s.video_tracking_start_date,
        case when p.pro_enabled then p_pro_max_videos else p_max_videos end,
        p.last_scraped_at
    from social_profiles p left join youtube_video_syncs s on s.social_profile_id = p.id
    where p.platform = 'youtube'
$$;

create or replace function syncing_channels(p_max_videos integer, p_pro_max_videos integer)
returns table (
    id bigint, external_id text, pro_enabled boolean, start_date date, video_limit integer
) language sql stable as $$
    select id, external_id, pro_enabled, start_date, video_limit
    from video_channels(p_max_videos, p_pro_max_videos) where is_tracked and sync_enabled
$$;

create or replace function syncing_channel_ids() returns table (id bigint)
language sql stable as $$ select id from syncing_channels(null, null) $$;

create or replace function is_before_cutoff(
    p_published_at timestamptz, p_taken_by_first_sync boolean, p_start_date date
) returns boolean language sql immutable as $$
    select not p_taken_by_first_sync
        and (p_published_at < p_start_date::timestamp at time zone 'UTC') is true
$$;

-- A channel's newest videos, as things stood just before p_at. Removed ones and those before the
-- cutoff take up no place.
create or replace function eligible_videos(
    p_profile_id bigint, p_start_date date, p_limit integer, p_at timestamptz default 'infinity'
) returns setof youtube_videos language sql stable as $$
    select * from youtube_videos v
    where v.social_profile_id = p_profile_id and v.published_at < p_at
      and (v.removed_at is null or v.removed_at >= p_at)
      and not is_before_cutoff(v.published_at, v.taken_by_first_sync, p_start_date)
    order by v.published_at desc, v.id desc
    limit p_limit
$$;

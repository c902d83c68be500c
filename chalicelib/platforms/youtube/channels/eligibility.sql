-- Which videos the sync reads. Both functions are inlined by the planner. Use them together:
--   from video_channels(50, 100) c, eligible_videos(c.id, c.start_date, c.video_limit) v
--   where c.is_tracked and c.sync_enabled

-- Every YouTube channel, with what decides whether its videos are synced, and how many.
create or replace function video_channels(p_max_videos integer, p_pro_max_videos integer)
returns table (
    id bigint, external_id text, pro_enabled boolean, is_tracked boolean, sync_enabled boolean,
    start_date date, video_limit integer, last_scraped_at timestamptz
) language sql stable as $$
    select p.id, p.external_id, p.pro_enabled,
        p.tracking_enabled and p.blocked_at is null and p.sanitized_at is null,
        s.auto_sync_enabled is true,
        s.video_tracking_start_date,
        case when p.pro_enabled then p_pro_max_videos else p_max_videos end,
        p.last_scraped_at
    from social_profiles p left join youtube_video_syncs s on s.social_profile_id = p.id
    where p.platform = 'youtube'
$$;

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

-- A video's newest score, or no row:
--   from youtube_videos v left join latest_video_score(v.id) s on true
create or replace function latest_video_score(p_video_id integer)
returns setof youtube_video_scores language sql stable as $$
    select * from youtube_video_scores where youtube_video_id = p_video_id
    order by date desc limit 1
$$;

-- The subscribers of a channel's newest reading up to a day. Null if hidden or never read.
create or replace function subscribers_on(p_profile_id bigint, p_day date)
returns table (subscribers bigint) language sql stable as $$
    select followers_count from social_profile_daily_metrics
    where social_profile_id = p_profile_id and date <= p_day
    order by date desc limit 1
$$;

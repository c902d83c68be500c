-- A video's newest score, or no row:
--   from youtube_videos v left join latest_video_score(v.id) s on true
create or replace function latest_video_score(p_video_id integer)
returns setof youtube_video_scores language sql stable as $$
    select * from youtube_video_scores where youtube_video_id = p_video_id
    order by date desc limit 1
$$;

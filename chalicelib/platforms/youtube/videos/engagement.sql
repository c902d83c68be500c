-- A video's interactions are measured against its own views.
create or replace function youtube_engagement(p_profile bigint)
returns table (engagement_rate double precision, typical_views double precision)
language sql stable as $$
    select
        100 * percentile_cont(0.5) within group (
            order by (like_count::double precision + coalesce(comment_count, 0)) / view_count),
        percentile_cont(0.5) within group (order by view_count)
    from (
        select * from youtube_videos
        where social_profile_id = p_profile and removed_at is null and like_count is not null
          and view_count > 0 and has_settled(published_at, stats_read_at)
        order by published_at desc, id desc limit engagement_sample_size()
    ) videos
    having count(*) >= engagement_smallest_sample()
$$;

-- Videos and posts in one shape, for code that ranks them together.

-- What a profile has published, without what was removed. Likes and comments are measured against
-- the audience, as in profile_engagement().
create or replace function published_content(p_profile bigint)
returns table (
    content_id text, kind content_kind, published_at timestamptz, read_at timestamptz,
    view_count bigint, like_count bigint, comment_count bigint, audience bigint, score real
) language sql stable as $$
    select video_id, case when is_effective_short then 'short' else 'video' end::content_kind,
        published_at, stats_read_at, view_count, like_count, comment_count, view_count,
        (select score from latest_video_score(video.id))
    from youtube_videos video where social_profile_id = p_profile and removed_at is null
    union all
    select shortcode, kind::text::content_kind, published_at, read_at,
        view_count, like_count, comment_count,
        (select followers_count from newest_reading(p_profile)), null
    from instagram_posts where social_profile_id = p_profile
$$;

-- The views of a profile's content by its age in UTC days, the youngest first.
create or replace function views_by_age(p_profile bigint)
returns table (content_id text, ages integer[], views bigint[]) language sql stable as $$
    select video_id, ages, views from youtube_videos video, lateral (
        select array_agg(date - video.published_at::date order by date) as ages,
            array_agg(view_count::bigint order by date) as views
        from youtube_video_daily_metrics
        where youtube_video_id = video.id and view_count is not null
          and date >= video.published_at::date
    ) readings
    where social_profile_id = p_profile and ages is not null
$$;

create or replace function content_title(p_platform platform, p_profile bigint, p_content text)
returns table (title text) language sql stable as $$
    select title from youtube_videos where p_platform = 'youtube' and video_id = p_content
    union all
    select caption from instagram_posts
    where p_platform = 'instagram' and social_profile_id = p_profile and shortcode = p_content
$$;

create or replace function content_url(p_platform platform, p_content text) returns text
language sql immutable as $$
    select case p_platform
        when 'instagram' then 'https://www.instagram.com/p/' || p_content || '/'
        when 'youtube' then 'https://www.youtube.com/watch?v=' || p_content end
$$;

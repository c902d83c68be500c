-- Engagement is judged by a profile's newest posts or videos that had settled when they were read.

create or replace function engagement_sample_size() returns integer
language sql immutable as 'select 12';

create or replace function engagement_smallest_sample() returns integer
language sql immutable as 'select 3';

-- Most likes and views come in the first two days, so a younger post would pull the median down.
create or replace function has_settled(p_published_at timestamptz, p_read_at timestamptz)
returns boolean language sql immutable as $$
    select p_read_at - p_published_at >= interval '48 hours'
$$;

-- The rate is in percent. There is no row while too few posts or videos are known.
create or replace function profile_engagement(p_platform platform, p_profile bigint)
returns table (engagement_rate double precision, typical_views numeric) language sql stable as $$
    select round(engagement_rate::numeric, 4)::double precision, round(typical_views::numeric)
    from (
        select * from instagram_engagement(p_profile) where p_platform = 'instagram'
        union all
        select * from youtube_engagement(p_profile) where p_platform = 'youtube'
    ) either
$$;

-- What each platform's counts are like. Postgres folds these into the calling query.

-- Whether a profile has a total of views.
create or replace function has_views(p_platform platform) returns boolean
language sql immutable as $$
    select p_platform = 'youtube'
$$;

-- The step in which a count of this size moves, or null if it is exact.
-- YouTube rounds subscribers down to three digits.
create or replace function rounding_step(p_platform platform, p_count text, p_value numeric)
returns bigint language sql immutable as $$
    select case when p_platform = 'youtube' and p_count = 'followers_count' and p_value >= 1000
        then (10::numeric ^ (length(trunc(p_value)::text) - 3))::bigint end
$$;

-- The count that says how much a profile has published.
create or replace function content_count(p_platform platform) returns text
language sql immutable as $$
    select case p_platform when 'youtube' then 'video_count' else 'post_count' end
$$;

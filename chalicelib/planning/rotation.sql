-- The rotation's rules. A profile's bucket is its id modulo p_days, and p_bucket is today's.

create or replace function is_unread_since(profile social_profiles, p_time timestamptz)
returns boolean language sql immutable as $$
    select profile.last_scraped_at is null or profile.last_scraped_at < p_time
$$;

-- 0 for a profile in today's bucket.
create or replace function days_until_turn(profile social_profiles, p_bucket integer, p_days integer)
returns integer language sql immutable as $$
    select mod(profile.id + (p_days - p_bucket), p_days)::integer
$$;

-- Unread since its bucket's last turn before today, which was 1 to p_days days ago.
create or replace function is_overdue(
    profile social_profiles, p_day_start timestamptz, p_bucket integer, p_days integer
) returns boolean language sql stable as $$
    select profile.missing_since is null and (
        profile.last_scraped_at is null or profile.last_scraped_at
            < p_day_start - make_interval(days => p_days - days_until_turn(profile, p_bucket, p_days)))
$$;

-- A missing profile leaves the rotation, and is tried every p_missing_days days.
create or replace function is_due(
    profile social_profiles, p_day_start timestamptz, p_bucket integer, p_days integer,
    p_missing_days integer
) returns boolean language sql stable as $$
    select case when profile.missing_since is null
        then days_until_turn(profile, p_bucket, p_days) = 0
            or is_overdue(profile, p_day_start, p_bucket, p_days)
        else greatest(profile.last_not_found_on, profile.failed_job_at::date)
            <= p_day_start::date - p_missing_days end
$$;

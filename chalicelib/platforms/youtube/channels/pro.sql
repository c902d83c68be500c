-- Whether auto-PRO and the repair may touch the profile.
create or replace function may_become_pro(profile social_profiles) returns boolean
language sql immutable as $$
    select profile.platform = 'youtube' and is_plannable(profile)
        and profile.pro_auto_activation_blocked_at is null and profile.missing_since is null
$$;

-- The newest count that was not hidden, or no row.
create or replace function last_known_subscribers(p_profile bigint)
returns table (subscribers bigint) language sql stable as $$
    select followers_count from social_profile_daily_metrics
    where social_profile_id = p_profile and followers_count is not null order by date desc limit 1
$$;

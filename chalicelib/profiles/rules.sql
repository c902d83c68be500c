-- Rules that every feature shares. Each is plain SQL, which Postgres folds into the calling query.

-- Whether readers, boards and reports may see the profile.
create or replace function is_visible(profile social_profiles) returns boolean
language sql immutable as $$
    select profile.blocked_at is null and profile.sanitized_at is null
$$;

-- Whether Postbox may spend a read on the profile.
create or replace function is_plannable(profile social_profiles) returns boolean
language sql immutable as $$
    select profile.tracking_enabled and is_visible(profile) and profile.handle_lost_at is null
$$;

-- No row if the profile has never been read. Use it in FROM: `left join newest_reading(p.id) on true`.
create or replace function newest_reading(p_profile bigint)
returns setof social_profile_daily_metrics language sql stable as $$
    select * from social_profile_daily_metrics
    where social_profile_id = p_profile order by date desc limit 1
$$;

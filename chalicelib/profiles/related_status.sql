create or replace function is_seeking_related(profile social_profiles) returns boolean
language sql immutable as $$
    select (profile.related_channels_status in ('pending', 'running', 'pending_imports')) is true
$$;

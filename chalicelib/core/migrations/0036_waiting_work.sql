-- Why a task was put off, and since when it has been. Both are null while it is merely in line.
alter table tasks add waits_for text, add waiting_since timestamptz;
create index tasks_put_off on tasks (kind, waits_for) include (waiting_since, run_at)
    where waits_for is not null and status <> 'dead';

-- The status looks for these few rows on every request.
create index youtube_video_syncs_unsettled on youtube_video_syncs (social_profile_id)
    where sync_requested_at is not null or last_error is not null;
create index social_profiles_troubled on social_profiles (platform)
    where missing_since is null and (not_found_days > 0 or related_channels_status = 'failed');

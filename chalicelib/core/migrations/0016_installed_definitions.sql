-- What the features' .sql files have put into this database. An upgrade removes only these, so
-- the operator's own functions and triggers are safe.
create table installed_functions (
    signature text primary key,
    -- Kept only for the previous release, which runs during an upgrade.
    retired boolean not null default false
);

create table installed_triggers (
    name text,
    table_name text,
    digest text not null,
    primary key (name, table_name)
);

-- Earlier releases kept no such record.
insert into installed_functions (signature)
select oid::regprocedure::text from pg_proc
where pg_function_is_visible(oid) and proname in (
    'admit_request', 'blame_for_failures', 'collector_calls', 'collector_state',
    'collector_windows', 'complete_instagram_job', 'complete_job', 'count_not_found',
    'eligible_videos', 'enqueue_tasks', 'ensure_month_partitions',
    'ensure_video_reading_months', 'fail_job', 'has_active_token', 'import_refusal',
    'is_before_cutoff', 'judged_jobs', 'latest_video_score', 'lease_job', 'lease_refusal',
    'most_are_affected', 'outdate_rollups', 'picture_path', 'profile_is_to_blame',
    'record_failure', 'recover_expired_leases', 'reject_result', 'request_board_refresh',
    'request_picture_copy', 'settle_awaited_job', 'settle_import_items', 'spend_quota',
    'store_instagram_result', 'store_reading', 'store_youtube_channel', 'subscribers_on',
    'video_channels');

insert into installed_triggers (name, table_name, digest)
select tgname, tgrelid::regclass::text, '' from pg_trigger
where pg_table_is_visible(tgrelid)
  and tgname in ('history_imported', 'import_ended', 'settle_imports', 'workspace_created');

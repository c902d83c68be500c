-- Tells which videos are eligible, and which are Shorts, without a visit to the table.
create index youtube_videos_by_channel
    on youtube_videos (social_profile_id, published_at desc, id desc)
    include (removed_at, taken_by_first_sync, is_effective_short);
drop index youtube_videos_newest, youtube_videos_after_first_sync;

-- An index spares that visit only where vacuum has been since the last change. A day's sync
-- changes too small a share of a large table for the usual threshold.
alter table youtube_videos set (autovacuum_vacuum_scale_factor = 0.02);

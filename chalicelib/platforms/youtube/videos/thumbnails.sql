-- The storage keys of a video's thumbnail: four, once every size is copied.
create or replace function thumbnail_keys(video youtube_videos) returns text[]
language sql immutable as $$
    select array_remove(array[video.thumbnail_path, video.thumbnail_path_large,
        video.thumbnail_path_medium, video.thumbnail_path_thumbnail], null)
$$;

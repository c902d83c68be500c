-- Notes whose content has changed, once for each statement. content:refresh does the work.
create or replace function request_content_refresh() returns trigger language plpgsql as $$
begin
    insert into content_refresh_requests select distinct social_profile_id from changed;
    return null;
end $$;

create or replace trigger videos_added after insert on youtube_videos
referencing new table as changed for each statement execute function request_content_refresh();

create or replace trigger videos_changed after update on youtube_videos
referencing new table as changed for each statement execute function request_content_refresh();

create or replace trigger videos_deleted after delete on youtube_videos
referencing old table as changed for each statement execute function request_content_refresh();

create or replace trigger posts_added after insert on instagram_posts
referencing new table as changed for each statement execute function request_content_refresh();

create or replace trigger posts_changed after update on instagram_posts
referencing new table as changed for each statement execute function request_content_refresh();

create or replace trigger posts_deleted after delete on instagram_posts
referencing old table as changed for each statement execute function request_content_refresh();

-- A post's engagement rests on the newest follower count, which may have been voided.
create or replace trigger readings_deleted after delete on social_profile_daily_metrics
referencing old table as changed for each statement execute function request_content_refresh();

-- Whatever a row of roster_figures is made from notes the profile in the same transaction.
create or replace function note_roster_changes() returns trigger language plpgsql as $$
begin
    insert into roster_changes select distinct social_profile_id from changed;
    return null;
end $$;

create or replace function note_changed_profile() returns trigger language plpgsql as $$
begin
    insert into roster_changes values (coalesce(new.id, old.id));
    return null;
end $$;

create or replace function note_renamed_creator() returns trigger language plpgsql as $$
begin
    insert into roster_changes select social_profile_id from watchers where creator_id = new.id;
    return null;
end $$;

create or replace trigger roster_profile_came_or_went after insert or delete on social_profiles
for each row execute function note_changed_profile();

create or replace trigger roster_profile_changed after update on social_profiles for each row
when ((old.handle, old.title, old.is_private, old.is_verified, old.profile_data -> 'country')
    is distinct from
    (new.handle, new.title, new.is_private, new.is_verified, new.profile_data -> 'country'))
execute function note_changed_profile();

create or replace trigger roster_creator_renamed after update on creators for each row
when (old.name is distinct from new.name) execute function note_renamed_creator();

create or replace trigger roster_readings_added after insert on social_profile_daily_metrics
referencing new table as changed for each statement execute function note_roster_changes();
create or replace trigger roster_readings_changed after update on social_profile_daily_metrics
referencing new table as changed for each statement execute function note_roster_changes();
create or replace trigger roster_readings_deleted after delete on social_profile_daily_metrics
referencing old table as changed for each statement execute function note_roster_changes();

create or replace trigger roster_posts_added after insert on instagram_posts
referencing new table as changed for each statement execute function note_roster_changes();
create or replace trigger roster_posts_changed after update on instagram_posts
referencing new table as changed for each statement execute function note_roster_changes();
create or replace trigger roster_posts_deleted after delete on instagram_posts
referencing old table as changed for each statement execute function note_roster_changes();

create or replace trigger roster_videos_added after insert on youtube_videos
referencing new table as changed for each statement execute function note_roster_changes();
create or replace trigger roster_videos_changed after update on youtube_videos
referencing new table as changed for each statement execute function note_roster_changes();
create or replace trigger roster_videos_deleted after delete on youtube_videos
referencing old table as changed for each statement execute function note_roster_changes();

create or replace trigger roster_watchers_added after insert on watchers
referencing new table as changed for each statement execute function note_roster_changes();
create or replace trigger roster_watchers_changed after update on watchers
referencing new table as changed for each statement execute function note_roster_changes();
create or replace trigger roster_watchers_deleted after delete on watchers
referencing old table as changed for each statement execute function note_roster_changes();

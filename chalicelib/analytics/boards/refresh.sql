-- Events only leave a note. dashboard:refresh answers all waiting notes with one rebuild.
create or replace function request_board_refresh() returns trigger language plpgsql as $$
begin
    insert into dashboard_refresh_requests (reason) values (tg_name);
    return null;
end $$;

create or replace trigger workspace_created after insert on workspaces
    for each row execute function request_board_refresh();

create or replace trigger import_ended after update of finished_at on import_runs
    for each row when (old.finished_at is null and new.finished_at is not null)
    execute function request_board_refresh();

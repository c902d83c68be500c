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

-- Call in the transaction that adds, changes or removes readings of the days from p_first to
-- p_last (by default p_first alone). dashboard:refresh then rebuilds the kept boards that can
-- depend on them. A null p_first means that nothing changed.
create or replace function outdate_boards(p_first date, p_last date default null)
returns void language plpgsql as $$
begin
    if p_first is not null then
        delete from dashboard_rollup_builds where date >= p_first;
        insert into dashboard_refresh_requests (reason, first_changed, last_changed)
        values ('readings_changed', p_first, coalesce(p_last, p_first));
    end if;
end $$;

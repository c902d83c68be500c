-- A request for new boards may name the first and last day whose readings were changed.
alter table dashboard_refresh_requests
    add column first_changed date,
    add column last_changed date,
    add check (first_changed <= last_changed);

-- The runs that paused or deserve another try. Three failures are as many as Lambda allows an event.
-- A run started by hand is only taken up again if it was unattended and has a place to go on from.
create or replace function resumable_runs() returns setof command_runs language sql stable as $$
    select * from command_runs run
    where outcome <> 'succeeded'
      and (outcome = 'paused'
           or failures < 3 and slot is not null and outcome in ('failed', 'crashed', 'interrupted')
           or failures < 3 and cursor is not null and outcome = 'crashed')
      -- A newer run with the same options replaces one that failed, but not one that paused.
      and not exists (
          select from command_runs newer
          where newer.command = run.command and newer.options = run.options
            and newer.id > run.id and run.outcome <> 'paused')
$$;

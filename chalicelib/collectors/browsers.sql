-- Why the handle's job waits for a browser. There is no row unless it does.
create or replace function browser_need(p_source platform, p_handle text)
returns table (code text, reason text) language sql stable as $$
    select error_code, error_message from collector_jobs
    where handle = p_handle and source = p_source and finished_at is null
      and error_code = 'needs_browser'
$$;

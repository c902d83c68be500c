-- Writes a task per element of p_payloads and returns how many are new or moved forward.
create or replace function enqueue_tasks(
    p_queue text, p_kind text, p_payloads jsonb, p_now timestamptz, p_not_before timestamptz
) returns integer language plpgsql as $$
declare
    v_written integer;
begin
    insert into tasks (queue, kind, payload, created_at, run_at)
    select p_queue, p_kind, payload, p_now, coalesce(p_not_before, p_now)
    from jsonb_array_elements(p_payloads) with ordinality given(payload, place)
    group by payload
    order by min(place)
    -- Even where it changes nothing, the update locks the twin, so that no worker starts it
    -- before this transaction's data is visible.
    on conflict (queue, kind, md5(payload::text)) where started_at is null
    do update set run_at = excluded.run_at where excluded.run_at < tasks.run_at;
    get diagnostics v_written = row_count;
    return v_written;
end $$;

-- A null queue means every queue, and no ids mean every task.
create or replace function dead_tasks(p_queue text, p_ids bigint[])
returns setof tasks language sql stable as $$
    select * from tasks
    where status = 'dead' and (p_queue is null or queue = p_queue)
      and (cardinality(p_ids) = 0 or id = any(p_ids))
$$;

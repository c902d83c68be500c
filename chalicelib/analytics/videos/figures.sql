-- An array of 24 numbers: how often each hour occurs.
create or replace function uploads_by_hour(p_hours integer[]) returns jsonb
language plpgsql immutable as $$
declare
    v_uploads integer[] := array_fill(0, array[24]);
    v_hour integer;
begin
    foreach v_hour in array p_hours loop
        v_uploads[v_hour + 1] := v_uploads[v_hour + 1] + 1;
    end loop;
    return to_jsonb(v_uploads);
end $$;

-- The value at a place in a sorted array, once one occurrence of p_own is taken out of it.
create or replace function nth_of_others(p_sorted float8[], p_place integer, p_own float8)
returns float8 language sql immutable as $$
    select p_sorted[case when p_sorted[p_place] < p_own then p_place else p_place + 1 end]
$$;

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

-- Makes the missing partitions of a table, named TABLE_YYYY_MM, for a range of days.
-- Call it outside a transaction: attaching one blocks writes to the tables that it refers to.
create or replace function ensure_month_partitions(p_table text, p_from date, p_to date)
returns void language plpgsql as $$
declare
    v_month date := date_trunc('month', p_from::timestamp);
    v_name text;
begin
    while v_month <= p_to loop
        v_name := p_table || '_' || to_char(v_month, 'YYYY_MM');
        if to_regclass(v_name) is null then
            perform pg_advisory_xact_lock(hashtext('postbox video partitions'));
            -- Asked of the table, since to_regclass may answer from a cache older than the lock.
            if not exists (select from pg_tables
                           where schemaname = current_schema() and tablename = v_name) then
                -- Unlike CREATE ... PARTITION OF, attaching does not wait for readers.
                execute format(
                    'create table %1$I (like %4$I); alter table %4$I attach partition %1$I'
                    ' for values from (%2$L) to (%3$L)',
                    v_name, v_month, (v_month + interval '1 month')::date, p_table);
            end if;
        end if;
        v_month := v_month + interval '1 month';
    end loop;
end $$;

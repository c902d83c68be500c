-- The one rule for who sees a field. Whatever shows, sorts or filters by fields starts here.
create or replace function fields_in_sight(p_staff boolean) returns setof roster_fields
language sql stable as $$
    select * from roster_fields where shared or p_staff
$$;

-- A creator's filled fields. A number is a JSON number, and a date is text such as 2027-01-31.
create or replace function creator_values(creator creators, p_staff boolean)
returns table (name text, value jsonb) language sql stable as $$
    select field.name, case when kind = 'number' then to_jsonb(written::numeric)
        else to_jsonb(written) end
    from fields_in_sight(p_staff) field,
        lateral (select creator.fields ->> field.id::text as written) stored
    where field.workspace_id = creator.workspace_id and written is not null
$$;

-- A profile's fields in one workspace, or in all if p_workspace is null. Where workspaces disagree
-- about a field, each value is named with its workspace: "Fee (Acme)".
create or replace function profile_fields(p_profile bigint, p_workspace bigint, p_staff boolean)
returns table (fields jsonb) language sql stable as $$
    select coalesce(jsonb_object_agg(
        case when agreed then name
            else name || ' (' || (select w.name from workspaces w where w.id = workspace_id) || ')'
        end, value), '{}')
    from (
        select own.name, value, watchers.workspace_id,
            min(value::text) over same_name = max(value::text) over same_name as agreed
        from watchers join creators creator on creator.id = creator_id,
            creator_values(creator, p_staff) own
        where social_profile_id = p_profile
          and (watchers.workspace_id = p_workspace or p_workspace is null)
        window same_name as (partition by own.name)) filled
$$;

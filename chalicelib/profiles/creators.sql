-- Starts watching these profiles, or moves their watchers to these creators. The arrays are the
-- columns of one table. A null creator leaves a watcher's own alone.
create or replace function join_rosters(
    p_workspaces bigint[], p_profiles bigint[], p_creators bigint[], p_references text[],
    p_now timestamptz
) returns void language plpgsql
-- A plan made while the tables were small must still be right after a large import.
set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    v_formers bigint[];
    v_heirs bigint[];
begin
    with joining as (
        select workspace, profile, array_agg(distinct reference) as listed_as,
            max((select id from creators where id = creator)) as creator
        from unnest(p_workspaces, p_profiles, p_creators, p_references)
            as account (workspace, profile, creator, reference)
        group by workspace, profile
    ), joined as (
        insert into watchers as old
            (workspace_id, social_profile_id, creator_id, listed_as, created_at)
        select workspace, profile, creator, listed_as, p_now from joining
        on conflict (workspace_id, social_profile_id) do update set
            creator_id = coalesce(excluded.creator_id, old.creator_id),
            listed_as = array(select distinct unnest(old.listed_as || excluded.listed_as))
        where coalesce(excluded.creator_id, old.creator_id) is distinct from old.creator_id
            or not old.listed_as @> excluded.listed_as
    )
    select array_agg(former), array_agg(creator) into v_formers, v_heirs
    from joining, lateral (
        select creator_id as former from watchers
        where workspace_id = workspace and social_profile_id = profile offset 0) earlier
    where former <> creator;

    if v_formers is not null then
        perform hand_over_creators(v_formers, v_heirs);
    end if;
end $$;

-- Accounts have moved from each of p_formers to the heir at the same place. A creator with no
-- account left is deleted, and the heir takes the name and the values that it lacks.
create or replace function hand_over_creators(p_formers bigint[], p_heirs bigint[])
returns void language plpgsql set enable_seqscan = off set jit = off as $$
begin
    with emptied as (
        delete from creators former using unnest(p_formers, p_heirs) as moved (id, heir_id)
        where former.id = moved.id
          and not exists (select from watchers where creator_id = former.id)
          and not exists (select from import_items where creator_id = former.id and status < 'done')
        returning heir_id, former.name, former.fields
    )
    update creators heir
    set name = coalesce(heir.name, estate.name), fields = estate.fields || heir.fields
    from (
        select heir_id, min(name) as name,
            coalesce(jsonb_object_agg(key, value) filter (where value <> 'null'), '{}') as fields
        from emptied left join jsonb_each(fields) on true group by heir_id) estate
    where heir.id = heir_id;
end $$;

-- Two profiles are about to become one. Call it before the watchers of p_from are moved or deleted.
-- Where a workspace watches both, their creators become one, and the values of p_into win.
create or replace function merge_rosters(p_from bigint, p_into bigint)
returns void language plpgsql as $$
declare
    pair record;
begin
    for pair in
        select kept.id, coalesce(kept.creator_id, other.creator_id) as heir,
            other.creator_id as former, other.listed_as, other.daily, other.daily_until
        from watchers kept join watchers other using (workspace_id)
        where kept.social_profile_id = p_into and other.social_profile_id = p_from
    loop
        update watchers set creator_id = pair.heir, daily = daily or pair.daily,
            listed_as = array(select distinct unnest(listed_as || pair.listed_as)),
            daily_until = nullif(greatest(
                case when daily then coalesce(daily_until, 'infinity') end,
                case when pair.daily then coalesce(pair.daily_until, 'infinity') end), 'infinity')
        where id = pair.id;
        if pair.former <> pair.heir then
            update watchers set creator_id = pair.heir where creator_id = pair.former;
            update creators set fields = jsonb_strip_nulls(fields) where id = pair.heir;
            perform repoint_import_items(pair.former, pair.heir);
            perform hand_over_creators(array[pair.former], array[pair.heir]);
        end if;
    end loop;
end $$;

-- A creator's name and fields go with their last account, whether it is taken out or erased.
create or replace function delete_emptied_creators() returns trigger language plpgsql
set enable_seqscan = off set jit = off as $$
begin
    delete from creators creator using gone
    where creator.id = gone.creator_id
      and not exists (select from watchers where creator_id = creator.id)
      and not exists (
        select from import_items where creator_id = creator.id and status < 'done' and not joined);
    return null;
end $$;

create or replace trigger watchers_left after delete on watchers referencing old table as gone
    for each statement execute function delete_emptied_creators();

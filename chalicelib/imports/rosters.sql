create or replace function open_import_items() returns table (
    run_id bigint, "position" integer, platform platform, reference text, creator_id bigint,
    joined boolean, workspace_id bigint
) language sql stable as $$
    select run_id, position, platform, reference, creator_id, joined,
        coalesce(item.workspace_id, run.workspace_id) as workspace_id
    from import_items item join import_runs run on run.id = run_id where status < 'done'
$$;

-- A workspace's accounts: the profiles that it watches, and those that it waits for.
create or replace function roster_accounts() returns table (
    workspace_id bigint, creator_id bigint, profile_id bigint, platform platform, known_as text[],
    url text, is_visible boolean, label text
) language sql stable as $$
    select workspace_id, creator_id, p.id as profile_id, platform,
        references_of(p) || listed_as as known_as, profile_url(p) as url, is_visible(p) as is_visible,
        coalesce('@' || handle, 'formerly @' || lost_handle, external_id) as label
    from watchers join social_profiles p on p.id = social_profile_id
    union all
    select workspace_id, creator_id, null, platform, array[reference],
        url_by_reference(platform, reference), true, reference
    from (
        select distinct coalesce(item.workspace_id, run.workspace_id) as workspace_id, creator_id,
            platform, reference
        from import_items item join import_runs run on run.id = run_id
        where status < 'done' and not joined) waiting
$$;

-- Two creators have become one.
create or replace function repoint_import_items(p_former bigint, p_heir bigint)
returns void language sql as $$
    update import_items set creator_id = p_heir where creator_id = p_former and status < 'done'
$$;

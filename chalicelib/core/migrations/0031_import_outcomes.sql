-- A duplicate is an account that an earlier cell has named. A run's total leaves it out.
alter type import_item_status add value 'duplicate';

-- Null if the list names several workspaces.
alter table import_runs alter column workspace_id drop not null;

-- No foreign keys: an item stays as a record when its workspace or creator is gone.
alter table import_items
    -- Null stands for the run's workspace.
    add column workspace_id bigint,
    add column creator_id bigint,
    -- Whether its profile was stored already, and so was watched at once.
    add column joined boolean not null default false;

create index import_items_creator on import_items (creator_id)
    where status < 'done' and creator_id is not null;

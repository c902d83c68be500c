-- Sentences on how the list was understood: which column was taken for what, and what was skipped.
alter table import_runs add column notes text[] not null default '{}';

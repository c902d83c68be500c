-- An erasure withdraws the stored exports, as any of them may hold the erased profile.
alter table exports add column withdrawn_at timestamptz;

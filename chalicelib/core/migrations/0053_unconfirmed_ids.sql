-- The day on which a collector gave the profile its id, until a result of a later day repeats it.
alter table social_profiles add id_unconfirmed_since date;

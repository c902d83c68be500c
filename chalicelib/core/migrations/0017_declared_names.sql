-- An export now names its list as the routes declare it: "readings", where it had the Python path
-- "operations.profiles:list_readings".
update exports set listing = split_part(listing, ':list_', 2) where listing like '%:list\_%';

-- An import of history now outdates the rollups itself. This drops the trigger on its command's name.
drop function if exists outdate_rollups() cascade;

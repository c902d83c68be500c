-- An export now names its list as the routes declare it: "readings", where it had the Python path
-- "operations.profiles:list_readings".
update exports set listing = split_part(listing, ':list_', 2) where listing like '%:list\_%';

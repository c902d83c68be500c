-- Search finds a profile by the handle that it lost.
create index social_profiles_lost_handle on social_profiles (lost_handle)
    where lost_handle is not null;

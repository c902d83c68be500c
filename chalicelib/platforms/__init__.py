"""A folder for each platform, behind one interface."""

"""Links, profiles, readings, workspaces and watchers."""

"""Reading lists and history; import runs and their items."""

"""Tasks, workers, the record of command runs, and alerts."""

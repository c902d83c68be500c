"""The Data API: keys, quota, calls and replies."""

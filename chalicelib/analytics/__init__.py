"""What is derived from readings: rollups, leaderboards and video analytics."""

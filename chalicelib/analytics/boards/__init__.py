"""Daily rollups, and the leaderboards that are made from them."""

"""Video scores, publishing statistics, coverage, and the deletion of video data."""

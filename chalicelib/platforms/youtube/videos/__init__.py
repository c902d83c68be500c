"""Reading videos and their thumbnails."""

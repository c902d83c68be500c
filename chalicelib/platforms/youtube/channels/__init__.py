"""Reading channels, and which of them have their videos tracked."""

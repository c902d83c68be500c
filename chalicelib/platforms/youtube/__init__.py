"""The Data API and its quota, channels, videos, feeds, WebSub, related channels and PRO."""

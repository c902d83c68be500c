from pydantic import BaseModel


class YouTubeSettings(BaseModel):
    """YouTube"""

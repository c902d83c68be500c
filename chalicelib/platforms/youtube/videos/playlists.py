"""Finds a channel's videos in its uploads playlist, which costs a unit a page."""

from collections.abc import Sequence
from math import ceil

from chalicelib.platforms.youtube.api.client import Api
from chalicelib.platforms.youtube.api.resources import Upload
from chalicelib.platforms.youtube.batches import IDS_PER_CALL
from chalicelib.platforms.youtube.channels.sync_state import SyncedChannel
from chalicelib.platforms.youtube.videos.storing import unknown


def walk_playlists(
    api: Api, channels: Sequence[SyncedChannel], keep: int = 0, until_known: bool = False
) -> None:
    """List each channel's newest uploads, up to its limit."""
    by_playlist = {"UU" + channel.external_id[2:]: channel for channel in channels}
    room = {playlist: channel.video_limit for playlist, channel in by_playlist.items()}
    pages = [
        {"part": "contentDetails", "playlistId": playlist, "maxResults": IDS_PER_CALL}
        for playlist in by_playlist
    ]
    # Private entries take up no room, so a page more than the limit needs is allowed for.
    for _ in range(1 + ceil(max(room.values(), default=0) / IDS_PER_CALL)):
        answers, pages = api.call_each("playlistItems", pages, keep), []
        for query, answer in answers:
            playlist = str(query["playlistId"])
            channel, page = by_playlist[playlist], []
            is_empty = (answer.verdict, answer.status) == ("rejected", 404)
            if answer.verdict != "ok" and not is_empty:
                channel.refusal = f"YouTube refused the uploads playlist with {answer.reason}."
            for upload in map(Upload.model_validate, answer.items):
                if upload.video_id and upload.published_at and room[playlist]:
                    page.append(upload.video_id)
                    room[playlist] -= 1
            channel.listed += page
            token = answer.body.get("nextPageToken")
            if token and room[playlist] and not (until_known and unknown(api.rt, page) != page):
                pages.append(query | {"pageToken": token})

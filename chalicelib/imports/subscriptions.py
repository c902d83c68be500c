"""Apps' exports of who somebody follows. Each is told by its structure."""

import json
import re
from html.parser import HTMLParser
from itertools import islice
from typing import Any

from chalicelib.core.errors import UsageError
from chalicelib.imports.files import opened_zip
from chalicelib.platforms.links import Link, Unusable, find_links

MAX_EXPORT_SIZE = 20_000_000  # Room for 100,000 subscriptions.

_MAX_SHEETS = 5000
_SAMPLE_BYTES = 4096
# JSON or markup, also below a comment or a fence, where it is refused and not read as prose.
_STRUCTURED = re.compile(
    r"""(?:\s*+(?://[ ]|\#[ ]|```).*+)*+\s*+
    (\{\s*["}] | \[\s*["{\[\]] | <(\?xml|!doctype|!--|opml|html))""",
    re.IGNORECASE | re.VERBOSE,
)
_TAKEOUT_ROW = re.compile(rb'^"?(UC[\w-]{22})"?,"?[^,]*/channel/\1\b', re.MULTILINE)
_NEWPIPE_YOUTUBE = "0"
_OTHER_JSON = (
    "This JSON is not an export of subscriptions from Instagram, Google Takeout, NewPipe or"
    " FreeTube. Save the list as CSV, or paste its links."
)

Export = tuple[str, list[Link | Unusable]]  # What it is, and the accounts in its order.


def unpacked(content: bytes) -> bytes:
    """The list in an archive. Takeout translates its names, so its files are told by content."""
    with opened_zip(content) as archive:
        names = (name for name in archive.namelist() if name.lower().endswith((".csv", ".json")))
        for name in islice(names, _MAX_SHEETS):
            with archive.open(name) as member:
                sample = member.read(_SAMPLE_BYTES)
                marks = (b'"relationships_following"', b'"youtube#subscription"')
                if _TAKEOUT_ROW.search(sample) or any(mark in sample for mark in marks):
                    check_size(archive.getinfo(name).file_size)
                    return sample + member.read()
    raise UsageError(
        "This zip file is not an .xlsx workbook, a Takeout archive with YouTube subscriptions, or"
        " Instagram's export in JSON. Unpack it, or save the sheet as .xlsx or CSV."
    )


def is_structured(start: str) -> bool:
    return _STRUCTURED.match(start) is not None


def check_size(size: int) -> None:
    if size > MAX_EXPORT_SIZE:
        raise UsageError(f"The export is larger than {MAX_EXPORT_SIZE // 10**6} MB.")


def read_export(text: str) -> Export:
    if text.lstrip().startswith("<"):
        return "OPML", _read_opml(text)
    try:
        try:
            document = json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            document = [json.loads(line) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError) as error:
        raise UsageError(f"This JSON is damaged: {str(error)[:100]}.") from None
    try:
        return _read_json(document)
    except (LookupError, TypeError, AttributeError):  # It began like an export, but is none.
        raise UsageError(_OTHER_JSON) from None


def _read_json(document: Any) -> Export:
    match document:
        case {"relationships_following": list(items)} | {"items": list(items)}:
            return _read_json(items)
        case [{"string_list_data": _}, *_]:
            return "Instagram's export", [_followed(item["string_list_data"]) for item in document]
        case [{"kind": "youtube#subscription"}, *_]:
            ids = [item["snippet"]["resourceId"]["channelId"] for item in document]
            return "Google Takeout's JSON", list(map(_channel, ids))
        case {"_id": _, "subscriptions": _}:
            return _read_json([document])
        case [{"_id": _, "subscriptions": _}, *_]:
            # The file is a log: a later line replaces the profile of the same id.
            profiles = {line.get("_id"): line.get("subscriptions", []) for line in document}
            return "FreeTube's export", [_channel(s["id"]) for p in profiles.values() for s in p]
        case {"subscriptions": [{"service_id": _}, *_] as items}:
            return "NewPipe's export", [
                _account(str(item.get("url", "")))
                if str(item.get("service_id")) == _NEWPIPE_YOUTUBE
                else Unusable(ascii(item.get("url")), "this subscription is not on YouTube")
                for item in items
            ]
    raise UsageError(_OTHER_JSON)


def _followed(links: list[dict[str, str]]) -> Link | Unusable:
    url = links[0].get("href", "") if links else ""
    return Unusable(url, "this account was deleted") if "/__deleted__" in url else _account(url)


def _channel(channel_id: str) -> Link | Unusable:
    return _account("youtube.com/channel/" + channel_id)


def _account(url: str) -> Link | Unusable:
    url = url.encode(errors="replace").decode()  # JSON can hold half of a character.
    return next(iter(find_links(url)), Unusable(url, "this is not an Instagram or YouTube link"))


class _Outlines(HTMLParser):
    """Exporters leave & and < unescaped, which no XML parser takes. This one expands no entity."""

    def __init__(self) -> None:
        super().__init__()
        self.urls: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = dict(attrs)
        url = values.get("xmlurl", values.get("htmlurl") or values.get("url"))
        if tag == "outline" and url is not None:  # The others are folders.
            self.urls.append(url)


def _read_opml(text: str) -> list[Link | Unusable]:
    lower = text.lower()
    if "<opml" not in lower:
        raise UsageError(
            "This XML or HTML file is not OPML. For Instagram's export, ask for the format JSON."
        )
    outlines = _Outlines()
    feeds = len(re.findall(r"xmlurl\s*=", re.sub(r"(?s)<!--.*?(-->|$)", "", lower)))
    if "</opml>" in lower:
        outlines.feed(text)
    if "</opml>" not in lower or len(outlines.urls) < feeds:
        raise UsageError("The OPML is cut short, or has a stray quote that hides some feeds.")
    return list(map(_account, outlines.urls))

import threading

import pytest

from chalicelib.core.http import prepare, send
from tests.support.trickling import IN_HEADERS, trickling_host


@pytest.mark.parametrize(
    ("beginning", "drop"),
    [
        (b"HTTP/1.1 200 ", b"O"),
        (IN_HEADERS, b"0"),
        (b"", b"HTTP/1.1 100 Continue\r\n\r\n"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", b"0"),
        (b"HTTP/1.1 200 OK\r\n\r\n", b"0"),
    ],
    ids=["status", "header", "continue", "chunk size", "body"],
)
def test_no_part_of_a_reply_can_outlast_the_deadline(beginning, drop):
    replies = []
    with trickling_host(beginning, drop) as url:
        asking = threading.Thread(target=lambda: replies.append(send(prepare("GET", url), 0.3)))
        asking.start()
        asking.join(30)
        assert [reply[:2] for reply in replies] == [(0, "a reply that is too slow")]

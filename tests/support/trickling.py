"""A host that never finishes its reply, and never pauses long enough for a socket's time-out."""

import socketserver
import threading
import time
from contextlib import contextmanager, suppress

IN_HEADERS = b"HTTP/1.1 200 OK\r\nX-Slow: "


@contextmanager
def trickling_host(beginning=IN_HEADERS, drop=b"0", port=0):
    """Yield its address."""
    over = threading.Event()

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                self.request.recv(65_536)
                self.request.sendall(beginning)
                give_up = time.monotonic() + 90
                while not over.wait(0.02) and time.monotonic() < give_up:
                    self.request.sendall(drop)

    class Server(socketserver.ThreadingTCPServer):
        allow_reuse_address = True

    with Server(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            over.set()
            server.shutdown()

import hashlib
import struct
import zlib


def plain_png(seed: str, width: int) -> bytes:
    """A 16:9 picture in one colour, which the seed decides."""
    height = width * 9 // 16
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, 1, 3, 0, 0, 0),  # A bit a pixel, indexed.
        b"PLTE": hashlib.sha256(seed.encode()).digest()[:3],
        b"IDAT": zlib.compress(bytes((1 + (width + 7) // 8) * height)),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )

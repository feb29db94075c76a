"""The JSON documents in a body: compressed or not, whole or as server-sent events."""

import json
import sys
import zlib
from collections.abc import Callable, Iterator

import brotli
from pydantic_core import from_json

from agentlab.record.protocols.base import Document

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MOST_DOCUMENT_BYTES = 64 * 2**20
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class Unreadable(Exception):
    """The body still reaches the program; only its count is lost."""


class Decompressor:
    def __init__(self, content_encoding: str) -> None:
        self._encoding = content_encoding.strip().lower()
        self._decompress: Callable[[bytes], bytes] | None = None

    def feed(self, data: bytes) -> bytes:
        if not data or self._encoding in ("", "identity"):
            return data
        try:
            self._decompress = self._decompress or self._start(data)
            return self._decompress(data)
        except (zlib.error, brotli.error, zstd.ZstdError) as error:
            raise Unreadable(f"its {self._encoding} body is damaged") from error

    def _start(self, first: bytes) -> Callable[[bytes], bytes]:
        if self._encoding in ("gzip", "x-gzip", "deflate"):
            # Some servers send deflate without the zlib header, whose low bits are always 8.
            is_bare = self._encoding == "deflate" and first[0] & 0x0F != zlib.DEFLATED
            return zlib.decompressobj(-zlib.MAX_WBITS if is_bare else _GZIP_OR_ZLIB).decompress
        if self._encoding == "br":
            process: Callable[[bytes], bytes] = brotli.Decompressor().process
            return process
        if self._encoding == "zstd":
            return _ZstdFrames().decompress
        raise Unreadable("its compression is unknown")


class _ZstdFrames:
    """A stream may be one frame per event, and a decompressor reads only one frame."""

    def __init__(self) -> None:
        self._frame = zstd.ZstdDecompressor()

    def decompress(self, data: bytes) -> bytes:
        plain = self._frame.decompress(data)
        while self._frame.eof:
            rest, self._frame = self._frame.unused_data, zstd.ZstdDecompressor()
            plain += self._frame.decompress(rest)
        return plain


class Documents:
    """Holds one event of a stream at a time. The first byte tells a stream from plain JSON."""

    def __init__(self) -> None:
        self.is_stream: bool | None = None
        self.saw_done = False
        self._pending = bytearray()
        self._data = bytearray()

    def feed(self, piece: bytes) -> Iterator[Document]:
        if self.is_stream is None:
            piece = piece.removeprefix(b"\xef\xbb\xbf").lstrip()
            if piece:
                self.is_stream = not piece.startswith((b"{", b"["))
        self._pending += piece
        if len(self._pending) + len(self._data) > MOST_DOCUMENT_BYTES:
            raise Unreadable(f"its body is over {MOST_DOCUMENT_BYTES // 2**20} MB")
        if self.is_stream and b"\n" in piece:
            *lines, self._pending = self._pending.split(b"\n")
            for line in lines:
                yield from self._line(line.rstrip(b"\r"))

    def end(self) -> Iterator[Document]:
        if self.is_stream:
            yield from self.feed(b"\n\n")
            return
        document = parsed(self._pending)
        self._pending = bytearray()
        # Without `alt=sse`, Gemini streams the items of one array.
        self.is_stream = isinstance(document, list)
        for one in document if isinstance(document, list) else [document]:
            if isinstance(one, dict):
                yield one

    def _line(self, line: bytearray) -> Iterator[Document]:
        if line.startswith(b"data:"):
            self._data += line[5:]
        elif line:
            if not line.startswith((b"event:", b"id:", b"retry:", b":")):
                self._data += line  # Gemini ends a broken stream with bare JSON.
        elif self._data:
            data, self._data = self._data, bytearray()
            self.saw_done |= data.strip() == b"[DONE]"
            if isinstance(document := parsed(data), dict):
                yield document


def parsed(data: bytes | bytearray) -> object:
    """None if it is not JSON."""
    try:
        return from_json(data, cache_strings="keys")
    except ValueError:
        pass
    try:  # Slower, but it takes half of a surrogate pair, which a stream can split.
        return json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None

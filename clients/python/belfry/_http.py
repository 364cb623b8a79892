"""Posts JSON to Belfry.

This uses a plain socket because `http.client` always loads OpenSSL and the mail parser, which add
6 MB to a worker. Each request has its own connection, so none is shared with a forked child. No
redirect is followed and no proxy is used, so the key goes only to the configured address.
"""

from __future__ import annotations

import json
import re
import socket
import time
from collections.abc import Mapping
from urllib.parse import quote, urlsplit

_MAX_REPLY_BYTES = 64 * 1024
_STATUS_LINE = re.compile(rb"HTTP/1\.[01] (\d{3})")
_CONTENT_LENGTH = re.compile(rb"\r\ncontent-length:\s*(\d{1,9})", re.IGNORECASE)
_JSON_TYPE = re.compile(rb"\r\ncontent-type:\s*application/json", re.IGNORECASE)
_DETAIL = re.compile(rb'"detail"\s*:\s*("(?:[^"\\]|\\.)*")')
_BAD_URL = "BELFRY_URL must look like http://belfry.example.com:7070, with no user or query"


class RequestFailed(Exception):
    """Belfry did not take a request. The message is safe to log."""

    def __init__(self, message: str, *, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def temporary(self) -> bool:
        return self.status is None or self.status in (408, 409, 429) or self.status >= 500


class Endpoint:
    """Belfry's address and key."""

    def __init__(self, url: str, key: str) -> None:
        """Raises ValueError, with a message that repeats neither argument."""
        if not url:
            raise ValueError("BELFRY_URL is not set")
        if not key:
            raise ValueError("BELFRY_MEMBER_KEY is not set")
        if not key.isprintable():
            raise ValueError("BELFRY_MEMBER_KEY holds a line break or another control character")
        try:
            parts = urlsplit(url)
            host = parts.hostname or ""
            # As bytes, or the socket module would import the IDNA codec on the reporting thread.
            self._host = host.encode("ascii" if host.isascii() else "idna")
            self._port = parts.port or {"http": 80, "https": 443}[parts.scheme]
            self._prefix = quote(parts.path.rstrip("/"), safe="/%:@")
        except (ValueError, KeyError):
            raise ValueError(_BAD_URL) from None
        if parts.scheme not in ("http", "https") or not host or "@" in parts.netloc or parts.query:
            raise ValueError(_BAD_URL)
        name = f"[{host}]" if ":" in host else self._host.decode()
        self._authority = f"{name}:{parts.port}" if parts.port else name
        self._origin = f"{parts.scheme}://{self._authority}"
        self._key = key
        self._tls = None
        if parts.scheme == "https":
            # Not on the reporting thread: a fork during an import leaves its lock held for good.
            import ssl

            self._tls = ssl.create_default_context()

    def post(self, path: str, body: Mapping[str, object], timeout: float) -> None:
        """Raises RequestFailed unless Belfry has taken the body."""
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        head = (
            f"POST {self._prefix}{path} HTTP/1.1\r\n"
            f"Host: {self._authority}\r\n"
            f"Authorization: Bearer {self._key}\r\n"
            "User-Agent: belfry-python\r\n"
            "Content-Type: application/json\r\n"
            f"Content-Length: {len(content)}\r\n"
            "Connection: close\r\n\r\n"
        )
        try:
            with self._connect(timeout) as connection:
                connection.sendall(head.encode() + content)
                reply = _read_reply(connection, time.monotonic() + timeout)
        except OSError as error:
            raise self._failure(f"cannot be reached ({error}). Check BELFRY_URL") from None
        self._check(*reply)

    def _connect(self, timeout: float) -> socket.socket:
        address = (self._host, self._port)
        plain = socket.create_connection(address, timeout)  # type: ignore[arg-type]
        return self._tls.wrap_socket(plain, server_hostname=self._host) if self._tls else plain

    def _check(self, head: bytes, body: bytes) -> None:
        status_line = _STATUS_LINE.match(head)
        if not status_line:
            raise self._failure("gave no HTTP answer. Check the scheme and port of BELFRY_URL")
        status = int(status_line[1])
        if status == 200 and _JSON_TYPE.search(head):
            return
        detail = _detail(body)
        if status in (401, 403):
            advice = "Check BELFRY_MEMBER_KEY"
        elif 300 <= status < 400:
            advice = "Redirects are not followed: set BELFRY_URL to the final address"
        elif status < 300 or status in (404, 405):
            advice = "BELFRY_URL must name the HTTP port of a Belfry that takes heartbeats"
        else:
            advice = ""
        raise self._failure(". ".join(filter(None, [f"answered {status}", detail, advice])), status)

    def _failure(self, what: str, status: int | None = None) -> RequestFailed:
        message = f"{self._origin} {what}".replace(self._key, "***")
        return RequestFailed(" ".join(message.split())[:600], status=status)


def _read_reply(connection: socket.socket, deadline: float) -> tuple[bytes, bytes]:
    """Returns the head and the body. Only an error's `detail` is wanted, so chunks stay encoded."""
    received = head = body = b""
    while len(received) < _MAX_REPLY_BYTES:
        remaining = deadline - time.monotonic()
        if remaining <= 0:
            raise TimeoutError("timed out")
        connection.settimeout(remaining)
        more = connection.recv(8192)
        received += more
        head, blank_line, body = received.partition(b"\r\n\r\n")
        length = _CONTENT_LENGTH.search(head)
        whole = len(body) >= int(length[1]) if length else body.endswith(b"0\r\n\r\n")
        if not more or (blank_line and whole):
            break
    return head, body


def _detail(body: bytes) -> str:
    match = _DETAIL.search(body)
    try:
        return str(json.loads(match[1].decode())).rstrip(".") if match else ""
    except ValueError:
        return ""

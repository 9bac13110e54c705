"""HTTP on loopback, in threads. Knows nothing of the services, and starts and stops at once."""

import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl

from etl_workbook.errors import WorkbookError
from etl_workbook.practice_api.messages import Request, Response

HOST = "127.0.0.1"
LONGEST_REQUEST = 16_384  # characters of address and headers


class Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128
    # On Windows this option would let two servers share a port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, port: int, answer: Callable[[Request], Response]) -> None:
        self.answer = answer
        self.closing = threading.Event()
        self.connections: set[socket.socket] = set()
        try:
            super().__init__((HOST, port), Connection)
        except (OSError, OverflowError) as error:
            raise WorkbookError(f"Cannot listen on port {port} ({error}). Choose another, or 0 for any.") from None
        self.port = self.server_address[1]
        self.thread = threading.Thread(target=self.accept_until_closed, name="practice-api", daemon=True)
        self.thread.start()

    def accept_until_closed(self) -> None:
        # serve_forever() would notice a shutdown only at its next poll.
        while not self.closing.is_set():
            self.handle_request()

    def process_request(self, request: Any, client_address: Any) -> None:
        self.connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self.connections.discard(request)
        super().close_request(request)

    def close(self) -> None:
        self.closing.set()
        with socket.socket() as knock:  # wakes the thread that waits for a connection
            knock.connect_ex((HOST, self.port))
            self.thread.join()
        self.server_close()
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Connection(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or each answer on a kept connection waits 40 ms

    def handle(self) -> None:
        with suppress(OSError):  # a client may hang up whenever it likes
            super().handle()

    def do_GET(self) -> None:
        if len(self.path) + sum(len(name) + len(value) for name, value in self.headers.items()) > LONGEST_REQUEST:
            self.send_error(431)
            return
        path, _, query = self.path.partition("?")
        params: dict[str, str] = {}
        for name, value in parse_qsl(query, keep_blank_values=True):
            params[name] = f"{params[name]},{value}" if name in params else value
        headers = {name.title(): value for name, value in self.headers.items()}
        # A request's body is never read, so it must not be taken for the next request.
        self.close_connection |= headers.get("Content-Length", "0") != "0" or "Transfer-Encoding" in headers
        self.send(self.server.answer(Request(path, params, headers)))

    do_HEAD = do_GET

    def send(self, response: Response) -> None:
        if self.server.closing.wait(min(response.delay, threading.TIMEOUT_MAX)):
            self.close_connection = True
            return
        self.send_response_only(response.status)
        self.send_header("Content-Type", response.content_type)
        self.send_header("Content-Length", str(len(response.body)))
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.close_connection |= response.cut_off
        if self.command == "GET":
            self.wfile.write(response.body[: len(response.body) // 2] if response.cut_off else response.body)

    def log_message(self, format: str, *args: Any) -> None:
        """Print nothing: a notebook would show it."""

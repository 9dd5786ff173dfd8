"""A webhook receiver on loopback that keeps what it is sent."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from queue import Queue


class Receiver(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.status = 202
        self.received = Queue()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def next(self):
        """The headers and body of the next delivery."""
        return self.received.get(timeout=60)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(self.server.status)
        self.end_headers()
        self.server.received.put((self.headers, body))

    def log_message(self, *_):
        pass

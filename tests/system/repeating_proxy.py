"""A proxy between workers and the site that can post a result twice."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


class RepeatingProxy(ThreadingHTTPServer):
    def __init__(self, site):
        super().__init__(("127.0.0.1", 0), ProxyHandler)
        self.site = site
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.to_repeat = threading.Semaphore(0)
        # The two statuses that the site gave, for each result that was posted twice.
        self.responses = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class ProxyHandler(BaseHTTPRequestHandler):
    def proxy_request(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {"Authorization": self.headers["Authorization"]}

        def forward(_):
            # Plain HTTP, and loading the certificates would take longer than the request.
            with httpx.Client(timeout=60, trust_env=False, verify=False) as client:
                url = self.server.site + self.path
                return client.request(self.command, url, content=body, headers=headers)

        twice = "/result/" in self.path and self.server.to_repeat.acquire(blocking=False)
        # If the site is down, the worker finds its connection closed, as it would without us.
        with suppress(httpx.HTTPError, OSError), ThreadPoolExecutor() as pool:
            responses = list(pool.map(forward, range(1 + twice)))
            if twice:
                self.server.responses.append(sorted(answer.status_code for answer in responses))
            self.send_response(responses[0].status_code)
            self.send_header("Content-Length", str(len(responses[0].content)))
            self.end_headers()
            self.wfile.write(responses[0].content)

    do_GET = do_POST = proxy_request

    def log_message(self, *_):
        pass

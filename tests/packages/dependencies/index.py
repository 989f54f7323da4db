"""Makes small wheels, and serves them as a package index on loopback."""

import base64
import hashlib
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from packaging.utils import canonicalize_name

JSON_PAGE = "application/vnd.pypi.simple.v1+json"


def write_wheel(folder, name, version="1.0", requires=(), tag="py3-none-any", files=None):
    """Write a wheel whose module has the package's name, and has its version as VERSION."""
    module = name.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nProvides-Extra: fast"]
    metadata += [f"Requires-Dist: {each}" for each in requires]
    contents = {
        f"{module}/__init__.py": f"VERSION = {version!r}\n",
        **(files or {}),
        f"{info}/METADATA": "\n".join(metadata) + "\n",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    contents[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*contents, f"{info}/RECORD"])
    path = folder / f"{module}-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for member, content in contents.items():
            wheel.writestr(member, content)
    return path


class Index:
    """Serves `folder` at `url`. `outage` is a status, "hang", or "cut" to cut each file short."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder, self.requests = folder, []
        self.outage, self.password, self.speaks_json = None, None, True
        self.stopping = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.index = self
        self._server.handle_error = lambda *_: None  # An installer may hang up early.
        self.url = f"http://127.0.0.1:{self._server.server_port}/simple/"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def add(self, *arguments, **options):
        return write_wheel(self.folder, *arguments, **options)

    @property
    def downloads(self):
        return {path.split("/")[-1] for path in self.requests if path.endswith((".whl", ".gz"))}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index = self.server.index
        index.requests.append(self.path)
        _, kind, name, *_ = unquote(self.path).split("/")
        expected = "Basic " + base64.b64encode(f"arena:{index.password}".encode()).decode()
        if index.outage == "hang":
            index.stopping.wait(120)
        elif isinstance(index.outage, int):
            self.send_error(index.outage)
        elif index.password and self.headers["Authorization"] != expected:
            self.send_error(401)
        elif kind == "simple":
            self._send_page(index, name)
        elif name.endswith(".metadata"):
            self._send(_read_metadata(index.folder / name.removesuffix(".metadata")))
        else:
            self._send((index.folder / name).read_bytes(), is_cut=index.outage == "cut")

    do_HEAD = do_GET

    def _send_page(self, index, name):
        paths = [
            p for p in index.folder.iterdir() if canonicalize_name(p.name.split("-")[0]) == name
        ]
        files = [
            {
                "filename": path.name,
                "url": f"../../files/{path.name}",
                "size": path.stat().st_size,
                "hashes": {"sha256": hashlib.sha256(path.read_bytes()).hexdigest()},
                "core-metadata": zipfile.is_zipfile(path),
            }
            for path in paths
        ]
        if not files:
            self.send_error(404)
        elif index.speaks_json:
            page = {"meta": {"api-version": "1.1"}, "name": name, "files": files}
            self._send(json.dumps(page).encode(), JSON_PAGE)
        else:
            links = [f"<a href='{f['url']}#sha256={f['hashes']['sha256']}'>x</a>" for f in files]
            self._send("\n".join(links).encode(), "text/html")

    def _send(self, body, content_type="application/octet-stream", is_cut=False):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if is_cut else body)

    def log_message(self, *_):
        pass


def _read_metadata(path):
    with zipfile.ZipFile(path) as wheel:
        return wheel.read(next(name for name in wheel.namelist() if name.endswith("/METADATA")))

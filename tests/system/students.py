"""A class of students: their bots, and what their browsers ask of the site."""

import html
import re
import secrets
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.support import ROOT

STARTERS = ROOT / "bots" / "starters"
PASSWORD = "thirteen tricks a round"
MAIN = 'if __name__ == "__main__":'
# Each bot is the rulebook bot, except that it plays a share of its cards at random.
RANDOM_PLAY_PATCH = """
import random, time

careful = Rulebook.play


def play(self, request):
    done = time.process_time() + {seconds}
    while time.process_time() < done:
        pass
    return random.choice(request["legal"]) if random.random() < {share} else careful(self, request)


Rulebook.play = play
"""


@dataclass(frozen=True)
class Submission:
    name: str
    kind: str
    path: Path


def write_bots(folder, count, **kinds):
    """Python bots of several strengths, among which `kinds` counts the bots of other kinds."""
    others = [kind for kind, number in kinds.items() for _ in range(number)]
    others.sort(key=lambda kind: kind == "broken")
    places = {(2 * n + 1) * count // (2 * len(others)): kind for n, kind in enumerate(others)}
    folder.mkdir()
    return [_write_bot(folder, number, places.get(number, "python")) for number in range(count)]


def _write_bot(folder, number, kind):
    name = f"bot{number:03}"
    if kind in ("cpp", "java"):
        source = shutil.copytree(STARTERS / kind, folder / name)
        (source / "README.md").write_text(f"This is {name}.\n")
        return Submission(name, kind, Path(shutil.make_archive(source, "zip", source)))
    code = (ROOT / "bots" / "house" / "rulebook" / "bot.py").read_text()
    extra = RANDOM_PLAY_PATCH.format(
        seconds=0.03 if kind == "slow" else 0, share=number * 37 % 100 / 500
    )
    if kind == "broken":
        extra = "import no_such_module\n"
    path = folder / f"{name}.py"
    path.write_text(f"# This is {name}.\n" + code.replace(MAIN, extra + MAIN))
    return Submission(name, kind, path)


@dataclass(frozen=True)
class Poll:
    started: float
    seconds: float
    status: int


class Browser:
    """One person's browser. It fetches a page's styles and scripts once, and polls as htmx does."""

    def __init__(self, url):
        self.http = httpx.Client(
            base_url=url, timeout=300, follow_redirects=True, trust_env=False, verify=False
        )
        self._cached = set()

    def open(self, path):
        return self._load_assets(self.http.get(path))

    def submit(self, path, fields, files=None):
        token, form_id = self.http.cookies["csrftoken"], secrets.token_hex(32)
        fields = {"csrfmiddlewaretoken": token, "form_id": form_id, **fields}
        return self._load_assets(self.http.post(path, data=fields, files=files))

    def sign_up(self, name, then):
        self.open(f"/account/sign-up/?next={then}")
        fields = {"username": name, "password1": PASSWORD, "password2": PASSWORD, "next": then}
        assert self.submit("/account/sign-up/", fields).url.path == then

    def keep_open(self, path, stop, polls):
        """Poll every part of the page that asks for it, until `stop` is set."""
        parts = _polling_parts(self.open(path).text)
        while parts:
            part = min(parts, key=lambda name: parts[name][0])
            due, url, interval = parts[part]
            if stop.wait(max(0, due - time.time())):
                return
            started = time.time()
            try:
                response = self.http.get(url, headers={"HX-Request": "true"})
            except httpx.TransportError:
                response = httpx.Response(599)
            polls.append(Poll(started, time.time() - started, response.status_code))
            parts[part] = time.time() + interval, url, interval
            if response.status_code == 200:
                del parts[part]
                parts |= _polling_parts(response.text)

    def _load_assets(self, response):
        response.raise_for_status()
        for asset in (
            set(re.findall(r'(?:href|src)="(/static/[^"]+)"', response.text)) - self._cached
        ):
            self.http.get(asset).raise_for_status()
            self._cached.add(asset)
        return response


def _polling_parts(page):
    """By element id: when it polls next, its URL, and its interval."""
    parts = {}
    for found in re.finditer(r'hx-trigger="every ([\d.]+)s', page):
        tag = page[page.rfind("<", 0, found.start()) : page.find(">", found.end())]
        name, url = (re.search(rf'\s{key}="([^"]+)"', tag)[1] for key in ("id", "hx-get"))
        parts[name] = time.time() + float(found[1]), html.unescape(url), float(found[1])
    return parts

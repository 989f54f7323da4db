"""Every route of the site, a request that works there, and the roles for which it may work.

A name in braces is a placeholder, which the sample arena has a value for. The user in the role
`owner` owns the bot shark, which is entered in every tournament.
"""

import base64
from typing import NamedTuple

import msgspec

from arena.pages.tools_wheel import get_tools_wheel
from tests.site.factories import PASSWORD, make_worker_info
from tests.site.security.sample_arena import ROLES

ANYONE = set(ROLES)
# Pages ignore a worker's token, and the public API treats it as an unknown token.
SIGNED_OUT = {"anonymous", "worker"}
USERS = ANYONE - SIGNED_OUT
OWNER, OTHER, ADMIN, WORKER = {"owner"}, {"other"}, {"admin"}, {"worker"}
ORGANISERS = {"organiser", "admin"}
API = "/api/v1"
UPLOAD = object()


class Route(NamedTuple):
    method: str
    url: str
    roles: set[str]
    data: object = None

    def __str__(self):
        return f"{self.method} {self.url}"


def get(roles, *urls):
    return [Route("GET", url, roles) for url in urls]


def post(roles, url, **data):
    return [Route("POST", url, roles, data)]


def form(roles, url, **data):
    return [*get(roles, url), *post(roles, url, **data)]


def patch(roles, url, **data):
    return [Route("PATCH", url, roles, data)]


def delete(roles, url):
    return [Route("DELETE", url, roles)]


def prefix_all(base, *suffixes):
    return [base + suffix for suffix in suffixes]


NEW_PASSWORD = {"password1": "a nil well covered", "password2": "a nil well covered"}
MATCH_SETTINGS = {"rules": "classic", "clock_move_ms": 50, "clock_bank_ms": 5000}
REASON = {"reason": "For the test."}

ACCOUNTS = [
    *form(SIGNED_OUT, "/account/sign-up/", username="newcomer", **NEW_PASSWORD),
    *form(SIGNED_OUT, "/account/sign-in/", login="other", password=PASSWORD),
    *form(USERS, "/account/sign-out/"),
    *form(USERS, "/account/password/", oldpassword=PASSWORD, **NEW_PASSWORD),
    *form(ANYONE, "/account/password/reset/", email="someone@example.org"),
    *form(ANYONE, "/account/recover/", code="{code}"),
    *get(ANYONE, "/account/password/reset/sent/", "{reset}", "{invitation}"),
    *get(USERS, "/account/", "/account/notices/"),
    *form(USERS, "/account/email/", email="someone@example.org", password=PASSWORD),
    *form(USERS, "/account/recovery-code/", password=PASSWORD),
    *form(USERS, "/account/delete/", password=PASSWORD),
    *form(USERS, "/account/tokens/", name="CI"),
    *post(OWNER, "/account/tokens/{token}/revoke/"),
    *get(USERS, *prefix_all(API, "/me/", "/tokens/", "/notices/", "/me/invitations/")),
    *post(USERS, API + "/me/delete/", password=PASSWORD),
    *post(ANYONE, API + "/tokens/", username="other", password=PASSWORD),
    *delete(OWNER, API + "/tokens/{token}/"),
    *post(USERS, API + "/notices/read/"),
]

SHARK = "/bots/shark/"
BOTS = [
    *get(ANYONE, "/bots/", "/starters/python.zip", "/bots/rival/versions/1/source.zip"),
    *get(ANYONE, *prefix_all(SHARK, "", "versions/", "versions/2/", "versions/3/")),
    *get(ANYONE, "/bots/fresh/", "/bots/rival/versions/1/"),
    *get(USERS, "/bots/mine/"),
    *get(OWNER, *prefix_all(SHARK, "versions/3/progress/", "versions/3/source.zip")),
    *form(USERS, "/bots/new/", file=UPLOAD),
    *form(OWNER, SHARK + "upload/", file=UPLOAD),
    *form(OWNER, SHARK + "settings/", rule_set="classic"),
    *post(OWNER, SHARK + "retire/"),
    *post(OWNER, SHARK + "bring-back/"),
    *post(OWNER, SHARK + "invite/", username="other"),
    *post(OTHER, "/bots/spare/accept/"),
    *post(OWNER, SHARK + "owners/mate/remove/"),
    *post(OWNER, SHARK + "versions/1/notes/", notes="New."),
    *post(OWNER, SHARK + "versions/1/play/"),
    *post(OWNER, SHARK + "versions/3/delete-files/"),
    *post(OWNER, SHARK + "versions/2/delete-earlier-files/"),
    *post(OWNER, SHARK + "versions/2/checks/{check}/again/"),
    *get(
        ANYONE,
        *prefix_all(API, "/bots/", "/languages/", "/limits/", "/bots/rival/versions/1/source/"),
    ),
    *get(ANYONE, *prefix_all(API + SHARK, "", "versions/", "versions/3/")),
    *get(OWNER, *prefix_all(API + SHARK, "versions/3/source/", "versions/3/checks/", "owners/")),
    *get(OWNER, API + SHARK + "versions/3/tournaments/"),
    *post(USERS, API + "/bots/", file=UPLOAD),
    *post(OWNER, API + "/bots/", file=UPLOAD, name="shark"),
    *patch(OWNER, API + SHARK, published=True),
    *patch(OWNER, API + SHARK + "versions/1/", notes="New."),
    *post(OWNER, API + SHARK + "versions/1/play/"),
    *post(OWNER, API + SHARK + "versions/2/checks/{check}/again/"),
    *post(OWNER, API + SHARK + "owners/", username="other"),
    *delete(OWNER, API + SHARK + "versions/3/files/"),
    *delete(OWNER, API + SHARK + "owners/mate/"),
    *post(OTHER, API + "/bots/spare/accept/"),
]

MATCH, GAME = "/matches/{match}/", "/matches/{match}/games/1/0/"
MATCHES = [
    *get(ANYONE, "/matches/", MATCH, *prefix_all(GAME, "", "embed/", "story/")),
    *get(ANYONE, "/matches/{voided}/", "/matches/{waiting}/"),
    *get(ANYONE, *prefix_all("/matches/{faulted}/", "", "games/1/0/story/")),
    *get(ANYONE, *prefix_all(API, "/matches/", MATCH, MATCH + "games/", GAME, GAME + "replay/")),
    *get(OWNER, *prefix_all(API + GAME, "seats/0/log/", "seats/0/requests/")),
    *get(OWNER | ORGANISERS, "/matches/{private_match}/", API + "/matches/{private_match}/"),
    *get(OWNER | ORGANISERS, API + "/matches/{private_match}/games/1/0/replay/"),
    *get(ORGANISERS, *prefix_all("/matches/{held_match}/", "", "games/1/0/story/")),
    *get(
        ORGANISERS, *prefix_all(API + "/matches/{held_match}/", "", "games/", "games/1/0/replay/")
    ),
    *get(OWNER | ADMIN, "/matches/{challenge_match}/"),
]

CLASSIC = "/ladders/classic/"
LADDERS = [
    *get(
        ANYONE,
        "/ladders/",
        "/ladders/{custom}/",
        *prefix_all(CLASSIC, "", "record/", "bots/shark/"),
    ),
    *form(ADMIN, "/ladders/new/", name="Spring", **MATCH_SETTINGS),
    *form(ADMIN, CLASSIC + "operate/", act="close", **{"close-reason": "Spring is over."}),
    *post(OWNER, "/ladders/{custom}/enter/", bot="shark"),
    *post(OWNER, CLASSIC + "bots/shark/leave/"),
    *get(ANYONE, API + "/ladders/", *prefix_all(API + CLASSIC, "", "standings/", "record/")),
    *get(ANYONE, *prefix_all(API + CLASSIC, "entries/shark/", "results.csv", "replays.tar.gz")),
    *get(ANYONE, API + CLASSIC + "deals.csv", API + "/bots/shark/ladders/"),
    *post(ADMIN, API + "/ladders/", name="Spring"),
    *post(OWNER, API + "/ladders/{custom}/entries/", bot="shark"),
    *delete(OWNER, API + CLASSIC + "entries/shark/"),
    *post(ADMIN, API + CLASSIC + "close/", **REASON),
    *post(ADMIN, API + CLASSIC + "disqualify/", bot="shark", **REASON),
    *post(ADMIN, API + CLASSIC + "void/", match="{match}", **REASON),
]

CHALLENGE = {"bot": "shark", "opponent": "rival", "ladder": "classic"}
CHALLENGES = [
    *get(USERS, "/challenges/", "/challenges/new/", API + "/challenges/"),
    *post(OWNER, "/challenges/new/", **CHALLENGE),
    *post(OWNER, API + "/challenges/", **CHALLENGE),
    *get(OWNER | ADMIN, "/challenges/{challenge}/", API + "/challenges/{challenge}/"),
    *post(OWNER | ADMIN, "/challenges/{challenge}/stop/"),
    *post(OWNER | ADMIN, API + "/challenges/{challenge}/stop/"),
]

UPCOMING, HELD, PAUSED, FINISHED, PRIVATE = (
    f"/tournaments/{{{name}}}/" for name in ("upcoming", "held", "paused", "finished", "private")
)
GAUNTLET = "/tournaments/{gauntlet}/"
EXTENSION = {"username": "other", "until": "{next_week}"}
CUP = {"name": "Cup", "format": "swiss", "boards": 1, "entries_per_person": 3}
CUP_FORM = (
    CUP
    | MATCH_SETTINGS
    | {"seeding": "lot", "time_zone": "UTC", "public": True, "open_entry": True}
)
TOURNAMENTS = [
    *get(ANYONE, "/tournaments/", UPCOMING, UPCOMING + "about/", HELD, HELD + "screen/"),
    *get(ANYONE, *prefix_all(FINISHED, "", "screen/", "standings/", "record/", "entrants/shark/")),
    *get(ANYONE, FINISHED + "standings.csv", UPCOMING + "entrants/shark/"),
    *get(OWNER | ORGANISERS, *prefix_all(PRIVATE, "", "cross-table/", "matches/", "standings.csv")),
    *form(USERS, "/tournaments/new/", **CUP_FORM),
    *get(USERS, UPCOMING + "enter/"),
    *get(OWNER, SHARK + "versions/2/tournaments/"),
    *post(OWNER, UPCOMING + "enter/", bot="spare"),
    *post(USERS, UPCOMING + "enter/", upload="yes", file=UPLOAD),
    *get(ANYONE, UPCOMING + "invitation/{tournament_code}/"),
    *post(USERS, UPCOMING + "invitation/{tournament_code}/"),
    *post(OWNER | ORGANISERS, UPCOMING + "entrants/shark/withdraw/"),
    *post(OWNER | ORGANISERS, UPCOMING + "entrants/shark/check-again/"),
    *post(ORGANISERS, UPCOMING + "entrants/shark/disqualify/", **REASON),
    *get(ORGANISERS, UPCOMING + "manage/", *prefix_all(HELD, "manage/", "manage/matches/")),
    *form(ORGANISERS, UPCOMING + "manage/settings/", **CUP_FORM),
    *form(ORGANISERS, UPCOMING + "manage/seeding/", bots="fourth"),
    *post(ORGANISERS, UPCOMING + "manage/start/"),
    *form(ORGANISERS, FINISHED + "manage/clone/", **CUP_FORM),
    *post(ORGANISERS, UPCOMING + "manage/delete/"),
    *get(ANYONE, *prefix_all(GAUNTLET, "", "about/", "entrants/shark/")),
    *get(OWNER | ORGANISERS, GAUNTLET + "entrants/shark/practice/"),
    *get(ORGANISERS, *prefix_all(GAUNTLET, "manage/", "manage/practice/")),
    *form(ORGANISERS, GAUNTLET + "manage/extensions/", **EXTENSION),
    *get(OWNER | ORGANISERS, API + GAUNTLET + "entries/shark/practice/"),
    *form(ORGANISERS, API + GAUNTLET + "extensions/", **EXTENSION),
    *delete(ORGANISERS, API + GAUNTLET + "extensions/deputy/"),
    *post(ORGANISERS, API + UPCOMING + "update-opponents/"),
    *post(ORGANISERS, API + FINISHED + "clone/"),
    *delete(ORGANISERS, API + UPCOMING),
    *post(ORGANISERS, HELD + "manage/reveal/"),
    *get(ANYONE, API + "/tournaments/", *prefix_all(API + HELD, "", "standings/", "fixtures/")),
    *get(ANYONE, *prefix_all(API + HELD, "record/", "entries/")),
    *get(OWNER | ORGANISERS, *prefix_all(API + PRIVATE, "", "standings/")),
    *get(ORGANISERS, *prefix_all(API + HELD, "desk/", "fixtures/?everything=true")),
    *post(USERS, API + "/tournaments/", **CUP),
    *patch(ORGANISERS, API + UPCOMING, name="Renamed"),
    *post(OWNER, API + UPCOMING + "entries/", bot="spare"),
    *post(USERS, API + UPCOMING + "accept/", code="{tournament_code}"),
    *post(OWNER | ORGANISERS, API + UPCOMING + "entries/shark/withdraw/"),
    *post(OWNER | ORGANISERS, API + UPCOMING + "entries/shark/check-again/"),
    *post(ORGANISERS, API + UPCOMING + "entries/shark/disqualify/", **REASON),
    *post(ORGANISERS, API + UPCOMING + "seeding/", bots=["fourth"]),
    *post(ORGANISERS, API + UPCOMING + "organisers/", username="other"),
    *delete(ORGANISERS, API + UPCOMING + "organisers/deputy/"),
    *post(ORGANISERS, API + UPCOMING + "renew-invitation/"),
    *post(ORGANISERS, API + UPCOMING + "start/"),
    *post(ORGANISERS, API + HELD + "pause/"),
    *post(ORGANISERS, API + PAUSED + "resume/"),
    *post(ORGANISERS, API + HELD + "cancel/"),
    *post(ORGANISERS, API + HELD + "reveal/"),
    *post(ORGANISERS, API + HELD + "retry/"),
    *post(ORGANISERS, API + HELD + "fixtures/{fixture}/play-again/", **REASON),
]

OPEN_TABLE, OWN_TURN, ENDED = (
    f"{API}/tables/{{{name}_table}}/" for name in ("open", "live", "ended")
)
OPEN_PAGE, LIVE_PAGE, ENDED_PAGE, DEAL_PAGE = (
    f"/tables/{{{name}_table}}/" for name in ("open", "live", "ended", "deal")
)
TABLE_PAGES = [
    *form(ANYONE, "/play/", rules="classic", west="shark", north="open", east="rival"),
    *post(ANYONE, "/play/now/", opponent="shark"),
    *get(ANYONE, "/tables/", OPEN_PAGE, OPEN_PAGE + "waiting/", LIVE_PAGE),
    *get(ANYONE, *prefix_all(ENDED_PAGE, "", "result/", "replay/", "story/")),
    *get(OTHER, DEAL_PAGE),
    *post(ANYONE, OPEN_PAGE + "join/"),
    *post(OTHER, OPEN_PAGE + "start/"),
    *post(OTHER, LIVE_PAGE + "leave/"),
    *post(OTHER, ENDED_PAGE + "again/"),
    *post(ANYONE, ENDED_PAGE + "play/", round=1, seat=0),
    *post(ANYONE, "/matches/{match}/games/1/0/play/", round=1, seat=0),
    *post(OTHER, DEAL_PAGE + "next/"),
    *form(ANYONE, ENDED_PAGE + "try/?round=1&index=9"),
    *form(ANYONE, "/matches/{match}/games/1/0/try/?round=1&index=9"),
    *post(OWNER, SHARK + "tables/", allowed="false"),
]
TABLES_API = [
    *get(ANYONE, API + "/tables/", OPEN_TABLE, OWN_TURN, ENDED, ENDED + "replay/"),
    *get(OTHER, API + "/tables/{deal_table}/"),
    *get(OWNER, ENDED + "seats/1/log/"),
    *post(ANYONE, API + "/tables/", seats=["me", "shark", "open", "rival"]),
    *post(ANYONE, OPEN_TABLE + "join/"),
    *post(OTHER, OPEN_TABLE + "start/"),
    *post(OTHER, OWN_TURN + "actions/", id=2, action=3),
    *post(OTHER, OWN_TURN + "hint/"),
    *post(OTHER, OWN_TURN + "return/"),
    *post(OTHER, OWN_TURN + "leave/"),
    *get(ANYONE, API + SHARK + "tables/"),
    Route("PUT", API + SHARK + "tables/", OWNER, {"allowed": False}),
    *post(WORKER, API + "/worker/tables/", worker="tester", tables=[]),
    *post(WORKER, API + "/worker/jobs/{table_job}/1/table/", position=0),
]

REVIEWS = [
    *form(ANYONE, API + GAME + "review/"),
    *form(OWNER | ORGANISERS, API + "/matches/{private_match}/games/1/0/review/"),
    *form(ORGANISERS, API + "/matches/{held_match}/games/1/0/review/"),
    *form(ANYONE, ENDED + "review/"),
]

COURSE = "/tournaments/course/"
MEMBER = COURSE + "roster/{member}/"
CLASS_LIST = "Ada Lovelace,ada@example.org,101"
DOWNLOADS = ["submissions/", "sources.zip", "marks.csv", "marks.xlsx"]
ASSIGNMENTS = [
    *get(ORGANISERS, *prefix_all(COURSE, "roster/", "roster/links.csv", "roster/print/")),
    *get(ORGANISERS, *prefix_all(COURSE, *DOWNLOADS, "submissions/fourth/", "roster/import/")),
    *get(ORGANISERS, GAUNTLET + "marks.csv", HELD + "marks.csv"),
    *post(
        ORGANISERS,
        COURSE + "roster/import/",
        **{"content": base64.urlsafe_b64encode(CLASS_LIST.encode()).decode(), "import": ""},
    ),
    *form(ORGANISERS, MEMBER, name="Ada King"),
    *post(ORGANISERS, MEMBER + "remove/"),
    *post(ORGANISERS, MEMBER + "renew-link/"),
    *post(ORGANISERS, COURSE + "roster/send-links/"),
    *get(ANYONE, "/join/{personal_code}/"),
    *post(OWNER | OTHER, "/join/{personal_code}/"),
    *get(ORGANISERS, API + MEMBER, *prefix_all(API + COURSE, "roster/", *DOWNLOADS)),
    *get(ORGANISERS, API + COURSE + "submissions/fourth/logs/"),
    *post(ORGANISERS, API + COURSE + "roster/import/", text=CLASS_LIST),
    *post(ORGANISERS, API + COURSE + "roster/send-links/"),
    *patch(ORGANISERS, API + MEMBER, name="Ada King"),
    *delete(ORGANISERS, API + MEMBER),
    *post(ORGANISERS, API + MEMBER + "renew-link/"),
    *post(OWNER | OTHER, API + "/join/{personal_code}/"),
]

WORKER_INFO = msgspec.to_builtins(make_worker_info())
JOB = API + "/worker/jobs/{job}/1/"
OPERATIONS = [
    *get(ANYONE, "/", "/rules/", "/guides/first-bot/", "/guides/organise/", "/healthz", "/status/"),
    *get(ANYONE, "/docs/", "/docs/protocol/", "/docs/api-reference/", "/docs/files/spar/cli.py"),
    *get(ANYONE, "/tools/requirements.txt", f"/tools/{get_tools_wheel().filename}"),
    *get(ANYONE, API + "/status/", API + "/schema/"),
    *post(ADMIN, "/status/jobs/retry/"),
    *post(ADMIN, "/status/jobs/{failed_job}/retry/"),
    *post(ADMIN, "/status/tokens/", name="attic"),
    *post(ADMIN, "/status/tokens/{worker_token}/revoke/"),
    *get(ADMIN, "/admin/login/"),
    *post(WORKER, API + "/worker/hello/", **WORKER_INFO),
    *post(WORKER, API + "/worker/goodbye/", **WORKER_INFO),
    *post(WORKER, API + "/worker/claim/", worker=WORKER_INFO, uploads_only=False),
    *get(WORKER, API + "/worker/jobs/{build}/1/files/{digest}/"),
    *post(WORKER, JOB + "renew/"),
    *post(WORKER, JOB + "hand-back/"),
    *post(WORKER, JOB + "wait-for-index/"),
    *get(WORKER, API + "/worker/packages/tiny/", API + "/worker/packages/tiny/{wheel_link}"),
    *post(WORKER, JOB + "decline/", package="{package}", log="It does not compile."),
    *post(WORKER, JOB + "fail/"),
    Route("POST", JOB + "result/?seconds=1", WORKER, "{result}"),
]

ROUTES = [*ACCOUNTS, *BOTS, *MATCHES, *LADDERS, *CHALLENGES, *TOURNAMENTS, *OPERATIONS]
ROUTES += TABLES_API + TABLE_PAGES
ROUTES += ASSIGNMENTS + REVIEWS

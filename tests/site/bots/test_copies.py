"""Which sources count as identical, and how a ladder labels a copy."""

import io
import zipfile

import pytest
from django.core.files.storage import default_storage

from arena.bots import fingerprints, versions
from arena.bots.copies import find_originals
from arena.bots.models import Version
from arena.operations.retention import delete_expired_data
from matches import packages
from tests.site import factories
from tests.site.ladders import ladder_helpers
from tests.site.tournaments.helpers import get_user
from tests.support import ROOT, SHORTEST_BOT

CODE, HELPER = "import plan\n\nif plan:\n    print('å')\n", "depth = 3\n"


def make_zip(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed


def get_fingerprint(files):
    return fingerprints.compute_fingerprint(make_zip(files))


@pytest.mark.parametrize(
    ("files", "is_identical"),
    [
        ({"mine/z.py": CODE, "mine/a.py": HELPER}, True),
        ({"bot.py": CODE.replace("\n", " \r\n\r\n"), "plan.py": HELPER.strip()}, True),
        ({"bot.py": CODE.encode("utf-16"), "plan.py": HELPER.encode("utf-8-sig")}, True),
        ({"bot.py": CODE, "plan.py": HELPER, "README.md": "By me", "bot.toml": "#"}, True),
        ({"bot.py": CODE, "plan.py": HELPER, "__init__.py": ""}, True),
        ({"bot.py": CODE, "plan.py": "depth = 4\n"}, False),
        ({"bot.py": CODE.replace("    ", ""), "plan.py": HELPER}, False),
        ({"bot.py": CODE, "plan.py": HELPER, "weights.bin": b"\0\1"}, False),
        ({"bot.py": CODE}, False),
    ],
)
def test_a_fingerprint_ignores_only_how_the_files_were_named_and_saved(files, is_identical):
    original = get_fingerprint({"bot.py": CODE, "plan.py": HELPER})
    assert (get_fingerprint(files) == original) == is_identical


def test_only_a_later_upload_by_someone_else_is_a_copy(db):
    ada, bob = get_user("ada"), get_user("bob")
    house_source = (ROOT / "bots/house/random/bot.py").read_text()
    uploads = [
        factories.upload("first", ada),
        factories.upload("own", ada, filename="own.py"),
        factories.upload("taken", bob, SHORTEST_BOT.replace("\n", "\r\n"), "mine.py"),
        factories.upload("other", bob, SHORTEST_BOT + "# changed"),
        factories.upload("early", bob, house_source),
        *(
            factories.upload(key, ada, packages.starter_zip(key), "mybot.zip")
            for key in ("java", "rust")
        ),
    ]
    versions.add_house_bots()
    originals = find_originals(Version.objects.values_list("pk", flat=True))
    assert {each.bot.name: originals.pop(each.pk) for each in uploads if each.pk in originals} == {
        "taken": "first",
        "early": "house:random",
        "java": "the Java starter",
        "rust": "the Rust starter",
    }
    assert originals == {}


def test_versions_from_an_earlier_release_get_their_fingerprints(db):
    kept, lost = (factories.upload(name, get_user(name)) for name in ("kept", "lost"))
    default_storage.delete(lost.source.name)
    Version.objects.update(fingerprint="")
    delete_expired_data()
    assert list(Version.objects.order_by("pk").values_list("fingerprint", flat=True)) == [
        kept.fingerprint,
        fingerprints.UNREADABLE,
    ]


def test_a_ladder_labels_the_copy_and_not_the_original(db, client):
    ladder = ladder_helpers.open_ladder()
    for name in ("shark", "remora"):
        ladder_helpers.add_bot(ladder, name, get_user(name)).versions.update(fingerprint="same")
    standings = client.get("/api/v1/ladders/classic/standings/").json()["results"]
    assert {row["bot"]: row["copy_of"] for row in standings if row["copy_of"]} == {
        "remora": "shark"
    }
    assert client.get("/api/v1/ladders/classic/entries/remora/").json()["copy_of"] == "shark"
    assert client.get("/ladders/classic/").text.count("> of shark<") == 1
    assert "is a copy" in client.get("/ladders/classic/bots/remora/").text
    assert "is a copy" not in client.get("/ladders/classic/bots/shark/").text

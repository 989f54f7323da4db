"""A teacher sets, collects and marks an assignment for 30 students, by clicking."""

import csv
import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from arena.accounts.models import User
from arena.bots import versions
from arena.bots.models import Version
from arena.jobs.models import Job
from arena.tournaments.tasks import advance_tournaments
from tests.site import factories
from tests.site.browser_helpers import sign_in
from tests.site.html_forms import FormClient, find_form
from tests.support import ROOT, SHORTEST_BOT

TIMEOUT_MS = 60_000
NAMES = [
    f"{last}, {first}"
    for last in ("Åsheim", "Müller", "O'Neil", "Núñez", "Okafor", "Wei")
    for first in ("Ada", "Bjørn", "Chloé", "Dan", "Zoë")
]
CANVAS_EXPORT = (
    "Student;ID;SIS User ID;SIS Login ID;Section;Quiz 1 (4711);Current Score\r\n"
    "    Points Possible;;;;;10,00;(read only)\r\n"
    + "".join(
        f"{name};{9000 + n};00{100 + n};s{n}@example.org;Lab {n % 2 + 1};7,50;75,00\r\n"
        for n, name in enumerate(NAMES)
    )
    + "Student, Test;9999;;0a1b2c;Lab 1;;\r\n"
).encode("cp1252")
OWN_WORK = SHORTEST_BOT + "# My own work\n"
# By position on the roster. The next two join but hand in nothing, and the last two never come.
SOURCES = [
    OWN_WORK,
    OWN_WORK.replace("\n", "\r\n"),
    (ROOT / "bots/starters/python/bot.py").read_text(),
    "import sys\nsys.stdin.readline(\n",
    *(f"{SHORTEST_BOT}# Student {n}\n" for n in range(4, 26)),
]


def run_scheduler_and_worker():
    advance_tournaments()
    while factories.run_queued_jobs():
        advance_tournaments()


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("link", name=label).click()
    return started.value.path().read_bytes()


def download_rows(page, label):
    return list(csv.DictReader(io.StringIO(download(page, label).decode("utf-8-sig"))))


def create_assignment(page):
    page.get_by_role("link", name="New tournament").click()
    page.get_by_label("Name", exact=True).fill("Assignment 1")
    page.get_by_label("Gauntlet:").check()
    page.get_by_label("house:random very weak").check()
    page.locator("fieldset details summary").first.click()
    page.locator("[name=rules_max_rounds]").fill("1")
    page.get_by_label("Boards per match").fill("1")
    page.get_by_label("Who may enter").select_option(label="Only invited users")
    page.get_by_label("Who may watch").select_option(label="Only invited users")
    page.get_by_label("Collect the source code").check()
    page.get_by_role("button", name="Create the tournament").click()


def import_roster(page):
    page.get_by_role("link", name="Roster").click()
    page.get_by_role("link", name="Import a list").click()
    file = {"name": "Grades.csv", "mimeType": "text/csv", "buffer": CANVAS_EXPORT}
    page.get_by_label("A file").set_input_files(file)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("2 rows are left out")).to_be_visible()
    page.get_by_label("ID", exact=True).select_option("Student number")
    expect(page.get_by_text("for only one column")).to_be_visible()
    page.get_by_label("ID", exact=True).select_option("Leave out")
    page.get_by_role("button", name="Import 30 people").dblclick()
    expect(page.get_by_text("The list has been imported: 30 added.")).to_be_visible()


def hand_in_by_clicking(page, link, username, source):
    page.goto(link)
    page.get_by_role("link", name="Sign up to join").click()
    page.locator("[name=username]").fill(username)
    for field in page.locator("[type=password]").all():
        field.fill(factories.PASSWORD)
    page.keyboard.press("Enter")
    file = {"name": f"{username}.py", "mimeType": "text/plain", "buffer": source.encode()}
    page.locator("#file").set_input_files(file)
    page.get_by_role("button", name="Upload and enter").click()
    expect(page.get_by_text("Being checked")).to_be_visible()


def hand_in_with_forms(link, username, source):
    """Submit the same forms without a browser, which is several times faster."""
    client, password = FormClient(), factories.PASSWORD
    form = client.open_form(f"/account/sign-up/?next={link[link.index('/join/') :]}")
    page = client.submit(form, True, username=username, password1=password, password2=password)
    if source:
        file = SimpleUploadedFile(f"{username}.py", source.encode())
        assert client.submit(find_form(page, "file"), file=file, upload="").status_code == 302


@pytest.mark.slow
def test_a_teacher_goes_from_the_roster_to_the_marks(page, browser, live_server, settings):
    expect.set_options(timeout=TIMEOUT_MS)
    settings.SPAR_SIGN_UP = "closed"
    versions.add_house_bots()
    Job.objects.filter(
        subject__in=Version.objects.exclude(bot__name="house:random").values("pk")
    ).delete()
    run_scheduler_and_worker()
    page.on("dialog", lambda question: question.accept())
    sign_in(page, live_server, User.objects.create(username="teacher", can_invite=True))
    page.goto(f"{live_server.url}/tournaments/")
    create_assignment(page)
    manage_url = page.url
    import_roster(page)

    links = [row["Personal link"] for row in download_rows(page, "Download for a mail merge")]
    with browser.new_context(viewport={"width": 375, "height": 750}) as phone:
        phone.set_default_timeout(TIMEOUT_MS)
        hand_in_by_clicking(phone.new_page(), links[0], "s0", SOURCES[0])
    for number, source in enumerate([*SOURCES[1:], None, None], 1):
        hand_in_with_forms(links[number], f"s{number}", source)
    run_scheduler_and_worker()
    page.reload()
    page.get_by_role("link", name="Have not joined (2)").click()
    expect(page.get_by_role("rowheader")).to_contain_text(NAMES[-2:])

    page.goto(manage_url)
    page.get_by_role("button", name="Start now").click()
    expect(page.get_by_text("Starting")).to_be_visible()
    run_scheduler_and_worker()
    expect(page.get_by_text("Finished", exact=True)).to_be_visible()
    page.get_by_role("link", name="Submissions and marks").click()
    expect(page.get_by_text("Identical to")).to_have_text(
        [
            f"Identical to s1 ({NAMES[1]})",
            f"Identical to s0 ({NAMES[0]})",
            "Identical to the Python starter",
        ]
    )
    with zipfile.ZipFile(io.BytesIO(download(page, "Download the sources"))) as archive:
        directories = {name.partition("/")[0] for name in archive.namelist()}
    assert directories == {f"s{n}@s{n}" for n in range(26)}
    marks = download_rows(page, "Download as CSV")
    assert [(row["Name"], row["Student number"]) for row in marks] == [
        (name, f"00{100 + n}") for n, name in enumerate(NAMES)
    ]
    assert [row["Status"] for row in marks] == [
        *["Handed in"] * 3,
        "Does not work",
        *["Handed in"] * 22,
        *["Nothing handed in"] * 2,
        *["Has not joined"] * 2,
    ]
    assert [bool(row["Win share (%)"]) for row in marks] == [
        row["Status"] == "Handed in" for row in marks
    ]
    assert (marks[1]["Section"], "ID" in marks[1]) == ("Lab 2", False)

    page.get_by_role("link", name="s1", exact=True).click()
    expect(page.get_by_text("# My own work")).to_be_visible()
    page.get_by_role("link", name="Next").click()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("SyntaxError").first).to_be_visible()

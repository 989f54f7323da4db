import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from arena.accounts.models import User
from arena.bots.models import Version
from arena.jobs.models import Job
from arena.ladders import tasks
from matches import packages
from matches.packages import MAX_PACKED
from tests.packages.archives import write_files
from tests.site import factories
from tests.site.browser_helpers import sign_in
from tests.site.tournaments.helpers import open_tournament
from tests.support import SHORTEST_BOT, eventually

expect.set_options(timeout=60_000)


@pytest.fixture
def form(page, live_server):
    """The upload page, for a user who is signed in."""
    sign_in(page, live_server, factories.make_user("ada"))
    page.goto(f"{live_server}/bots/new/")
    return page


def drop_file(page, name, text):
    dragged = page.evaluate_handle(
        """([name, text]) => {
            const dragged = new DataTransfer();
            dragged.items.add(new File([text], name));
            return dragged;
        }""",
        [name, text],
    )
    page.dispatch_event("h1", "drop", {"dataTransfer": dragged})


@pytest.mark.slow
def test_a_newcomer_gets_from_the_home_page_to_the_ladder(page, live_server):
    tasks.prepare_ladders()
    page.goto(live_server.url)
    page.get_by_role("link", name="Put a bot on the ladder").click()
    page.get_by_label("Name").fill("ada")
    page.get_by_label("Password", exact=True).fill(factories.PASSWORD)
    page.get_by_label("Repeat the password").fill(factories.PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    expect(page.get_by_text("Choose a folder")).to_be_visible()
    drop_file(page, "shark.py", SHORTEST_BOT)
    page.get_by_role("button", name="Upload and check").click()
    expect(page.get_by_role("heading", name="Version 1 is being built")).to_be_visible()
    Job.objects.filter(house_only=True).delete()
    factories.run_queued_jobs()
    tasks.advance_ladders()
    page.get_by_role("link", name="See it on the ladder").click()
    expect(page.get_by_role("main").get_by_role("link", name="shark").first).to_be_visible()


def test_an_error_keeps_the_file_and_the_typed_text(form):
    factories.make_bot("taken")
    drop_file(form, "shark.py", SHORTEST_BOT)
    form.get_by_label("Name").fill("taken")
    form.get_by_label("Notes").fill("Counts spades.")
    form.get_by_role("button", name="Upload and check").click()
    expect(form.get_by_text("Another bot has this name")).to_be_visible()
    form.get_by_label("Name").fill("free")
    form.get_by_role("button", name="Upload and check").click()
    form.wait_for_url("**/bots/free/versions/1/")
    assert Version.objects.get(bot__name="free").notes == "Counts spades."


def test_the_question_about_an_existing_bot_keeps_the_file_and_the_notes(form):
    factories.make_bot("shark", User.objects.get())
    drop_file(form, "shark.py", SHORTEST_BOT)
    form.get_by_label("Notes").fill("Counts spades.")
    form.get_by_role("button", name="Upload and check").click()
    expect(form.get_by_text("You already have a bot called shark")).to_be_visible()
    form.get_by_role("button", name="Add a version to shark").click()
    form.wait_for_url("**/bots/shark/versions/2/")
    assert Version.objects.get(number=2).notes == "Counts spades."


@pytest.mark.slow
def test_the_upload_button_works_after_going_back(browser, live_server):
    with browser.browser_type.launch(
        executable_path=shutil.which("chromium"),
        ignore_default_args=["--disable-back-forward-cache"],
    ) as caching_browser:
        page = caching_browser.new_page()
        sign_in(page, live_server, factories.make_user("ada"))
        page.goto(f"{live_server}/bots/new/")
        page.evaluate("window.isSamePage = true")
        drop_file(page, "shark.py", SHORTEST_BOT)
        page.get_by_role("button", name="Upload and check").click()
        page.wait_for_url("**/bots/shark/versions/1/")
        # Playwright loses track of a page that comes from this cache, so ask Chromium directly.
        session = page.context.new_cdp_session(page)

        def evaluate(expression):
            return session.send("Runtime.evaluate", {"expression": expression})["result"].get(
                "value"
            )

        evaluate("history.back()")
        eventually(lambda: evaluate("window.isSamePage"))
        eventually(lambda: evaluate("!document.getElementById('send').disabled"))
        assert evaluate("document.getElementById('upload-progress').hidden")
        evaluate("document.getElementById('id_name').value = 'second'")
        evaluate("document.getElementById('send').click()")
        eventually(lambda: evaluate("location.pathname") == "/bots/second/versions/1/")


def test_an_oversized_file_and_an_expired_session_leave_the_form_unchanged(form, tmp_path):
    form.get_by_label("Notes").fill("Counts spades.")
    with (tmp_path / "big.zip").open("wb") as big:
        big.truncate(MAX_PACKED + 1)
    form.set_input_files("#file", tmp_path / "big.zip")
    expect(form.get_by_role("alert")).to_contain_text("64 MiB at most")
    drop_file(form, "shark.py", SHORTEST_BOT)
    form.context.clear_cookies(name="sessionid")
    form.get_by_role("button", name="Upload and check").click()
    expect(form.get_by_role("alert")).to_contain_text("no longer signed in")
    expect(form.get_by_label("Notes")).to_have_value("Counts spades.")


@pytest.mark.parametrize("how", ["picked", pytest.param("dropped", marks=pytest.mark.slow)])
def test_a_folder_is_uploaded_whole_except_for_ignored_files(form, tmp_path, how):
    long_path = "blåbær/" + "x" * 120 + ".txt"
    folder = tmp_path / "min bot"
    kept = {"bot.py": SHORTEST_BOT, long_path: "ø" * 256}
    needed = [".cargo/config.toml", "vendor/a/.cargo-checksum.json", "vendor/a/.github/ci.yml"]
    kept |= dict.fromkeys([*needed, "node_modules/a/lib/a.txt"], "")
    skipped = [".git/HEAD", ".env", "env/pyvenv.cfg", "env/lib/a.py", "target/debug/bot"]
    for name, text in (kept | dict.fromkeys(skipped, "x")).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    if how == "picked":
        form.set_input_files("#folder", folder)
    else:
        mouse = form.context.new_cdp_session(form)
        dragged = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
        for event_type in ["dragEnter", "dragOver", "drop"]:
            mouse.send(
                "Input.dispatchDragEvent", {"type": event_type, "x": 300, "y": 300, "data": dragged}
            )
    expect(form.get_by_text("min bot (6 files)")).to_be_visible()
    expect(form.locator("#chosen")).to_contain_text(
        "Left out: .env, .git, env/lib, env/pyvenv.cfg, target/debug"
    )
    form.get_by_role("button", name="Upload and check").click()
    form.wait_for_url("**/bots/min-bot/versions/1/")
    with Version.objects.get().source.open() as source, zipfile.ZipFile(source) as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert files == kept
    expect(form.get_by_text("Left out as hidden")).to_contain_text("'env/lib'")
    assert Version.objects.get().digest == packages.load(folder, tmp_path / "loaded").digest


@pytest.mark.parametrize("url", ["/bots/new/", "/tournaments/cup/enter/"])
def test_the_question_about_the_entry_keeps_the_file_and_the_bot(form, live_server, tmp_path, url):
    open_tournament(size=0, open_entry=True)
    factories.make_bot("shark", User.objects.get(username="ada"))
    write_files({"north.py": SHORTEST_BOT, "east.py": SHORTEST_BOT}, folder := tmp_path / "shark")
    form.goto(f"{live_server}{url}")
    form.set_input_files("#folder", folder)
    expect(form.get_by_text("shark (2 files)")).to_be_visible()
    form.get_by_role("button", name="Upload and").click()
    form.get_by_role("button", name="Add a version to shark").click()
    form.get_by_label("north.py").check()
    form.get_by_role("button", name="Upload and").click()
    form.wait_for_url("**/shark/**")
    assert Version.objects.get(bot__name="shark", number=2).entry == "north.py"

from django.utils import timezone
from playwright.sync_api import expect

from arena.jobs.models import Job
from arena.operations.models import Heartbeat, TaskId
from tests.site import factories
from tests.site.browser_helpers import sign_in


def test_the_status_page_refreshes_and_keeps_what_the_operator_typed(page, live_server, bots):
    sign_in(page, live_server, factories.make_user(is_staff=True))
    page.clock.install()
    page.goto(live_server + "/status/")
    page.get_by_label("Name of a new token").fill("attic")
    factories.make_worker("basement")
    factories.make_match(*bots)
    Job.objects.update(state=Job.State.FAILED, failures=5, error="out of cheese")
    Heartbeat.objects.create(task_id=TaskId.LADDERS, ran_at=timezone.now())

    page.clock.fast_forward(5000)
    expect(page.locator("#workers")).to_contain_text("basement")
    expect(page.locator("#failed-jobs")).to_contain_text("out of cheese")
    expect(page.locator("#scheduler")).to_contain_text("Updating ladders")
    expect(page.locator("#settings-problems")).to_be_hidden()
    expect(page.get_by_label("Name of a new token")).to_have_value("attic")

"""Plays at a live table as a person does, with real clicks, in Chromium or in Firefox."""

import time

from arena.tables.services import store
from tests.site.tables.helpers import reload

# What the page asks of the player: a panel's kind, "play", or null while it waits.
READ_QUESTION = """document.querySelector(".t-panel")?.dataset.kind
    ?? (document.querySelector(".v-legal") && "play")"""
# A card is pressed on its corner, which is all that shows of it in a full hand.
CORNER = {"x": 12, "y": 14}


class TablePage:
    """Subclasses provide `goto`, `evaluate`, `click` and `url`."""

    def wait_for(self, expression):
        deadline = time.monotonic() + 60
        while not (value := self.evaluate(expression)):
            assert time.monotonic() < deadline, f"never happened: {expression}"
            time.sleep(0.01)
        return value

    def read_all(self, selector, field="textContent"):
        return self.evaluate(f"[...document.querySelectorAll(`{selector}`)].map(e => e.{field})")

    def read_cards(self, selector=".t-hand button"):
        return self.read_all(selector, "dataset.card")

    def wait_for_question(self):
        return self.wait_for(READ_QUESTION)

    @property
    def table(self):
        return reload(self.url.split("/")[4])

    @property
    def game(self):
        return store.load_game(self.table)

    def press_card(self, card):
        self.click(f'.t-hand [data-card="{card}"]', CORNER)

    def choose(self, action):
        self.click(f'[data-action="{action}"]')

    def answer(self, question):
        """Make a reasonable move, after checking that the page offers what the engine allows."""
        if question == "summary":
            return self.click(".t-primary")
        request = self.game.build_request()
        assert request["type"] == question
        assert sorted(self.read_cards()) == sorted(request["hand"])
        legal = request["legal"]
        if question in ("play", "pass"):
            assert sorted(self.read_cards(".v-legal")) == sorted(legal)
        else:
            assert self.read_all("[data-action]", "dataset.action") == [*map(str, legal)]
        if question == "play":
            return self.press_card(legal[-1])
        if question == "pass":
            self.press_card(legal[0])
            self.press_card(legal[-1])
            return self.click(".t-primary")
        # One button is never pressed twice in a row, which would be a double click.
        if question == "draw":
            return self.choose(legal[len(request["hand"]) % 2])
        return self.choose({"bid": 3, "sure": 2, "maybe": 1}.get(question, legal[0]))

    def play_until(self, last_question):
        """Answer every question before this one, and return those that were asked."""
        asked = []
        while (question := self.wait_for_question()) != last_question:
            self.answer(question)
            asked.append(question)
        return asked


def play_together(*players):
    """Play for everyone until all of them see the result."""
    deadline = time.monotonic() + 300
    while True:
        questions = [player.evaluate(READ_QUESTION) for player in players]
        if set(questions) == {"result"}:
            return
        assert time.monotonic() < deadline, f"the game is stuck at {questions}"
        for player, question in zip(players, questions, strict=True):
            if question not in (None, "result"):
                player.answer(question)


class ChromiumTable(TablePage):
    def __init__(self, page, site_url, has_touch=False):
        self.page, self.site_url, self.has_touch = page, site_url, has_touch

    @property
    def url(self):
        return self.page.url

    def goto(self, path):
        self.page.goto(self.site_url + path)

    def evaluate(self, expression):
        return self.page.evaluate(expression)

    def click(self, selector, position=None):
        press = self.page.tap if self.has_touch else self.page.click
        # Playwright would wait for a card that is not legal to become enabled.
        press(selector, position=position, force=position is not None)

    def open_table(self, rules="classic", **fields):
        """Fill in the form for a new table. Rule options are named like `rules_target`."""
        self.goto("/play/")
        self.page.check(f'[name="rules"][value="{rules}"]')
        self.page.get_by_text("Change individual options").click()
        for name, value in fields.items():
            field = self.page.locator(f'[name="{name}"]')
            is_menu = field.evaluate("field => field.tagName") == "SELECT"
            (field.select_option if is_menu else field.fill)(str(value))
        self.click(".new-table button.primary")
        self.page.wait_for_url("**/tables/*/")


class FirefoxTable(TablePage):
    def __init__(self, driver, site_url):
        self.driver, self.site_url = driver, site_url

    @property
    def url(self):
        return self.driver.current_url

    def goto(self, path):
        self.driver.get(self.site_url + path)
        self.evaluate("localStorage.setItem('spar-table-speed', 'Instant')")

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def click(self, selector, position=None):
        from selenium.webdriver import ActionChains

        element = self.wait_for(f"document.querySelector(`{selector}`)")
        if position is None:
            return element.click()
        size = element.size
        x, y = position["x"] - size["width"] // 2, position["y"] - size["height"] // 2
        chain = ActionChains(self.driver, duration=0)
        return chain.move_to_element_with_offset(element, x, y).click().perform()

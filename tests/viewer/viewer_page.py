"""Reads what the viewer has drawn, and computes from the engine what it should have drawn."""

from axe_playwright_python.sync_playwright import Axe

from spades import Game

READ_TABLE = """(gameIndex) => {
  const table = document.querySelectorAll(".v-table")[gameIndex];
  const texts = (fact) =>
    [...table.querySelectorAll(`[data-fact=${fact}]`)].map((element) => element.textContent);
  const face = (card) => card.querySelector("use").getAttribute("href").replace("#card-", "");
  const faces = (selector) => [...table.querySelectorAll(selector)].map(face).sort();
  const piles = {};
  for (const card of table.querySelectorAll(".v-card:not([data-pile=collected])")) {
    (piles[card.dataset.pile] ??= []).push(face(card));
  }
  for (const pile of Object.values(piles)) pile.sort();
  return {
    piles, legal: faces(".v-legal"), winning: faces(".v-winning"),
    due: [...table.querySelectorAll(".v-to-act")].map((seat) => Number(seat.dataset.seat)),
    bids: texts("bid"), tricks: texts("tricks"),
    contracts: texts("contract"), scores: texts("score"), bags: texts("bags"),
  };
}"""

STEP_THROUGH = f"""(steps) => Array.from({{ length: steps }}, () => {{
  const table = ({READ_TABLE})(0);
  document.body.dispatchEvent(new KeyboardEvent("keydown", {{ key: "ArrowRight", bubbles: true }}));
  return table;
}})"""


class ViewerPage:
    def __init__(self, page):
        self.page = page
        page.wait_for_selector(".v-felt[data-layout]")

    def table(self, game_index=0):
        return self.page.evaluate(READ_TABLE, game_index)

    def step_through(self, steps):
        """Return the table at this many steps, beginning with the current one."""
        return self.page.evaluate(STEP_THROUGH, steps)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.index

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        return self.index

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()
        return self.page.get_by_role("tabpanel", name=name)

    @property
    def index(self):
        return self.page.evaluate("document.querySelector('[type=range]').valueAsNumber")

    def text(self, selector):
        return self.page.locator(selector).first.text_content()


def find_serious_violations(page):
    found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    return [
        (violation["id"], [node["target"] for node in violation["nodes"]])
        for violation in found
        if violation["impact"] in ("serious", "critical")
    ]


def expected_tables(replay, seat=None):
    """Return the table at each step of a game without faults, for one seat or with all hands."""
    game = Game(replay.rules, replay.rounds[0].dealer)
    tables = []
    for record in replay.rounds:
        round = game.deal(record.deck)
        tables.append(_describe_table(round, seat, round))
        for action in record.actions:
            game.apply(action.action)
            finished_trick = action.type == "play" and not round.trick
            tables.append(
                _describe_table(round, seat, round, round.history[-1] if finished_trick else None)
            )
        tables.append(_describe_table(round, seat, game))
    return tables


def _describe_table(round, seat, totals, finished_trick=None):
    view = round.view(seat) if seat is not None else None
    piles = {"trick": finished_trick.cards if finished_trick else round.trick}
    for holder in range(round.rules.seats):
        for pile, field, cards in (
            ("hand", "hand", round.hands[holder]),
            ("discards", "discards", round.discards[holder]),
        ):
            known = view is None or (holder == seat and view.get(field))
            piles[f"{pile}-{holder}"] = cards if known else ["back"] * len(cards)
    if not round.rules.has_draw:
        piles["aside"] = ["back" if view else card for card in round.stock]
    elif round.stock:
        piles["offer"] = [view.get("card", "back") if view else round.stock[0]]
        piles["stock"] = ["back"] * (len(round.stock) - 1)

    def bid(holder):
        if round.bids[holder] == 0:
            return "blind nil" if holder in round.blind else "nil"
        return str(round.bids[holder] or "–")

    choosing = round.decision in ("play", "pass") and seat in (None, round.due)
    has_bid = [any(round.bids[each] is not None for each in side) for side in round.rules.sides]
    winning = (
        finished_trick
        and finished_trick.cards[
            (finished_trick.winner - finished_trick.leader) % round.rules.seats
        ]
    )
    return {
        "piles": {name: sorted(cards) for name, cards in piles.items() if cards},
        "legal": sorted(round.legal_actions()) if choosing else [],
        "winning": [winning] if winning else [],
        "due": [] if round.is_over else [round.due],
        "bids": [bid(holder) for holder in range(round.rules.seats)],
        "tricks": [str(taken) for taken in round.tricks],
        "contracts": [
            f"bid {contract if made else '–'}"
            for contract, made in zip(round.contracts, has_bid, strict=True)
        ],
        "scores": [str(score).replace("-", "−") for score in totals.scores],
        "bags": [f"{bags} bag{'' if bags == 1 else 's'}" for bags in totals.bags],
    }

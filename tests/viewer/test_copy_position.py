"""Copy position, and the way from the viewer to `spar test` and `spar ask`."""

from urllib.parse import parse_qs

import pytest

from matches.replay import Action, Playback
from spades import RULE_SETS, Rules
from spar.positions.builder import read_positions
from spar.questions import find_question
from tests.viewer.sample_games import end_with_fault, make_game_without_deal, play_board

COPY_ALL = """async (viewpoint) => {
  const { expandPayload } = await import("payload.js");
  const { findDecisionStep, formatPosition } = await import("position-text.js");
  const payload = expandPayload(JSON.parse(document.getElementById("payload").textContent));
  const [game] = payload.games;
  return game.rounds.flatMap((round) =>
    round.frames.flatMap((_, step) => {
      const found = findDecisionStep(round, step);
      if (found === null) return [];
      return [[round.number, step, formatPosition(payload, game, round, found, viewpoint)]];
    }),
  );
}"""
VARIANTS = [
    *((name,) for name in RULE_SETS),
    ("classic", "blind_nil=always"),
    ("team-bid", "blind_nil=always", "jokers=true", "nil_tricks=bags"),
    ("classic", "blind_nil=always", "blind_nil_pass=false"),
    ("three", "blind_nil=always", "jokers=true"),
]


def parse(texts, tmp_path):
    path = tmp_path / "copied.txt"
    path.write_text("".join(texts))
    return read_positions(path, Rules())


def list_requests(replay):
    playback = Playback(replay)
    return [playback.game.round.request() for event in playback if isinstance(event, Action)]


def without_referee_fields(request):
    return {name: value for name, value in request.items() if name not in ("id", "bank_ms")}


def test_the_variants_have_every_kind_of_decision():
    games = [play_board(*variant)[0] for variant in VARIANTS]
    kinds = {action.type for game in games for round in game.rounds for action in round.actions}
    assert kinds == {"draw", "blind", "sure", "maybe", "nil", "bid", "pass", "play"}


@pytest.mark.parametrize("variant", VARIANTS, ids=" ".join)
def test_every_decision_that_is_copied_and_parsed_gives_the_same_request(
    open_viewer, tmp_path, variant
):
    replay = play_board(*variant)[0]
    copied = open_viewer([replay]).page.evaluate(COPY_ALL, None)
    positions = parse([text for *_, text in copied], tmp_path)
    assert [position.round.request() for position in positions] == list_requests(replay)
    assert {position.round.rules for position in positions} == {replay.rules}


@pytest.mark.parametrize(
    "replay",
    [
        play_board("three", "max_rounds=1", fails_at=(1, "play"))[0],
        end_with_fault(play_board()[0], 2, 7),
        make_game_without_deal(),
    ],
    ids=["the game goes on", "the game ends", "no deal"],
)
def test_ask_counts_steps_as_the_viewer_does_after_a_fault(open_viewer, tmp_path, replay):
    copied = open_viewer([replay]).page.evaluate(COPY_ALL, None)
    assert bool(copied) == bool(replay.rounds)
    for round, step, text in copied:
        [position] = parse([text], tmp_path)
        request = find_question(replay, round, step).request
        assert without_referee_fields(request) == position.round.request()


@pytest.mark.parametrize("variant", [("two",), ("classic", "blind_nil=always")], ids=" ".join)
def test_one_seats_view_copies_only_the_cards_in_its_own_requests(open_viewer, variant):
    replay = play_board(*variant)[0]
    copied = open_viewer([replay]).page.evaluate(COPY_ALL, 1)
    for (*_, text), request in zip(copied, list_requests(replay), strict=True):
        assert (text is None) == (request["seat"] != 1)
        if text:
            assert "In the game" not in text
            assert all(f"'{card}'" in str(request) for card in replay.rules.cards & {*text.split()})


@pytest.mark.parametrize("has_clipboard_api", [True, False])
def test_the_button_puts_the_position_on_the_clipboard(open_viewer, tmp_path, has_clipboard_api):
    replay, step = play_board()[0], 9 + has_clipboard_api
    viewer = open_viewer([replay], f"round=1&step={step}")
    page = viewer.page
    if not has_clipboard_api:
        page.evaluate("delete Navigator.prototype.clipboard")
    viewer.click("Copy position")
    page.get_by_text("Copied.").wait_for()
    assert f"--round 1 --step {step}" in page.get_by_role("dialog").inner_text()
    viewer.click("Close")
    page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    page.keyboard.press("Control+V")
    [position] = parse([page.evaluate("document.activeElement.value")], tmp_path)
    assert position.round.request() == list_requests(replay)[step]


def test_the_menu_offers_the_decision_just_made_at_the_other_table(open_viewer, tmp_path):
    replays = play_board()
    viewer = open_viewer(replays, "round=1&step=10&beside=1")
    viewer.click("Copy position")
    viewer.page.get_by_label("Decision", exact=True).select_option(index=3)
    [position] = parse([viewer.page.locator("textarea").input_value()], tmp_path)
    assert position.round.request() == list_requests(replays[1])[9]


def test_the_button_says_why_there_is_nothing_to_copy(open_viewer):
    replay = play_board()[0]
    other_seat = (list_requests(replay)[10]["seat"] + 1) % 4
    for fragment, reason in [
        (f"round=1&step=10&seat={other_seat}", "cannot see the cards"),
        ("round=1&step=57", "No seat has a decision"),
    ]:
        viewer = open_viewer([replay], fragment)
        viewer.click("Copy position")
        assert reason in viewer.page.get_by_role("dialog").inner_text()
        assert viewer.page.locator("textarea").count() == 0


def test_side_by_side_the_url_still_counts_the_first_games_steps(open_viewer):
    replays = next(
        board[::order]
        for seed in "abcdef"
        for board in [play_board("classic", "blind_nil=always", seed=seed)]
        for order in (1, -1)
        if len(board[::order][0].rounds[0].actions) < len(board[::order][1].rounds[0].actions)
    )
    last_step = len(replays[0].rounds[0].actions)
    beside = f"beside={replays[1].table}"
    assert open_viewer(replays, f"round=1&step={last_step}&{beside}").index == last_step
    viewer = open_viewer(replays, f"round=1&step={last_step}&wait=0&{beside}")
    assert viewer.press("ArrowLeft") > last_step - 1
    viewer.page.wait_for_url(lambda url: f"step={last_step}&" not in url)
    assert parse_qs(viewer.page.url.partition("#")[2])["step"] == [str(last_step - 1)]

    first_lead = last_step - 52
    viewer = open_viewer(replays, f"round=1&step={first_lead}&wait=0&{beside}")
    index = viewer.press("ArrowRight")
    viewer.page.wait_for_url(lambda url: f"step={first_lead}&wait=1" in url)
    assert open_viewer(replays, viewer.page.url.partition("#")[2]).index == index


def test_where_the_tables_diverge_it_copies_the_decision_that_differs(open_viewer, tmp_path):
    replays = play_board()
    actions = ([action.action for action in replay.rounds[0].actions] for replay in replays)
    step = next(step for step, pair in enumerate(zip(*actions, strict=True)) if len({*pair}) > 1)
    viewer = open_viewer(replays, "round=1&step=parting&beside=1")
    viewer.click("Copy position")
    textarea = viewer.page.locator("textarea")
    [position] = parse([textarea.input_value()], tmp_path)
    assert position.round.request() == list_requests(replays[0])[step]
    assert textarea.evaluate("box => box.scrollHeight <= box.clientHeight")
    assert viewer.page.locator("dialog.v-position").count() == 0  # That is the caption's class.

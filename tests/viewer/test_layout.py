"""Where the cards are placed, computed by the viewer's own script in Node.js."""

import json
import shutil
import subprocess

from spades import Round, Rules
from tests.support import ROOT, need

SCRIPT = """
import { readFileSync } from "node:fs";
import { chooseLayout, placeCards } from "./layout.js";

const { round, frames, viewpoint } = JSON.parse(readFileSync(0, "utf8"));
const payload = { draw: true, places: ["South", "North"] };
const place = (frame) => placeCards(chooseLayout(800), payload, round, frame, viewpoint);
console.log(JSON.stringify(frames.map(place)));
"""


def trace_elements(folder, choice, viewpoint):
    """Return each element's position at each step, if North always draws with this choice."""
    rules = Rules.named("two")
    round, frames, declined = Round(rules, rules.deck, dealer=0), [], []
    while not round.trick:
        if round.decision == "draw":
            action = choice if round.due == 1 else "keep"
            if action == "discard":
                declined.append(round.stock[:2])
            round.apply(action)
        else:
            round.apply(round.legal_actions()[0])
        frames.append(
            {
                "hands": [list(hand) for hand in round.hands],
                "discards": list(round.discards),
                "stock": round.stock,
                "trick": [(1, card) for card in round.trick],
                "due": round.due,
                "unseen": [],
                "gathered": 0,
            }
        )
    round_fields = {"deck": rules.deck, "tricks": [], "declined": declined}
    given = json.dumps({"round": round_fields, "frames": frames, "viewpoint": viewpoint})
    output = subprocess.check_output(["node", folder / "place-cards.js"], input=given, text=True)
    return [
        {each["elementKey"]: (each["pile"], each["x"], each["y"]) for each in placements}
        for placements in json.loads(output)
    ]


def test_no_animation_reveals_to_one_seat_whether_the_other_kept_or_discarded(tmp_path):
    need("node", "nodejs")
    folder = shutil.copytree(ROOT / "viewer" / "static" / "viewer", tmp_path / "viewer")
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "place-cards.js").write_text(SCRIPT)

    kept = trace_elements(folder, "keep", viewpoint=0)
    assert kept == trace_elements(folder, "discard", viewpoint=0)
    assert {len(places) for places in kept} == {52}
    assert trace_elements(folder, "keep", None) != trace_elements(folder, "discard", None)

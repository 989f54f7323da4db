"""Where the cards lie, worked out by the viewer's own script without a browser."""

import json
import shutil
import subprocess

from spades import Round, Rules
from tests.support import ROOT, need

ARRANGE = """
import { readFileSync } from "node:fs";
import { arrange, layoutFor } from "./layout.js";

const { deck, frames, viewpoint } = JSON.parse(readFileSync(0, "utf8"));
const story = { draw: true, places: ["South", "North"] };
const spots = (frame) => arrange(layoutFor(800), story, { deck, tricks: [] }, frame, viewpoint);
console.log(JSON.stringify(frames.map(spots)));
"""


def movements(folder, choice, viewpoint):
    """Each element's place at each step, when North always chooses so and then leads."""
    rules = Rules.named("two")
    round, frames = Round(rules, rules.deck, dealer=0), []
    while not round.trick:
        if round.decision == "draw":
            round.apply(choice if round.due == 1 else "keep")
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
    given = json.dumps({"deck": rules.deck, "frames": frames, "viewpoint": viewpoint})
    output = subprocess.check_output(["node", folder / "arrange.js"], input=given, text=True)
    return [
        {spot["body"]: (spot["pile"], spot["x"], spot["y"]) for spot in spots}
        for spots in json.loads(output)
    ]


def test_no_movement_tells_one_seat_whether_the_other_kept_or_discarded(tmp_path):
    need("node", "nodejs")
    folder = shutil.copytree(ROOT / "viewer" / "static" / "viewer", tmp_path / "viewer")
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "arrange.js").write_text(ARRANGE)

    kept = movements(folder, "keep", viewpoint=0)
    assert kept == movements(folder, "discard", viewpoint=0)
    assert {len(places) for places in kept} == {52}
    assert movements(folder, "keep", None) != movements(folder, "discard", None)

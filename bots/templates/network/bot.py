"""A Spades bot that plays by a neural network. Run train.py first, to make its model.npz."""

import json
import sys

import numpy as np

from network import MODEL_FILE, Network
from spades import Rules
from spades.encoding import decode_action, encode_mask, encode_observation


def main() -> None:
    if not MODEL_FILE.exists():
        sys.exit("This bot has no model.npz yet. Run its train.py to make one.")
    network = Network.load()
    for line in sys.stdin:
        request = json.loads(line)
        if request["type"] == "hello":
            rules = Rules.from_dict(request["rules"])
        # A message without "legal" needs no reply.
        if "legal" not in request:
            continue
        # This answers hello too.
        action = request["legal"][0]
        if len(request["legal"]) > 1:
            observations = np.array([encode_observation(rules, request)])
            chances, _ = network.predict(observations, np.array([encode_mask(request)]))
            action = decode_action(chances[0].argmax())
        print(json.dumps({"id": request["id"], "action": action}), flush=True)


if __name__ == "__main__":
    main()

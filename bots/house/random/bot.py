"""Chooses a legal action at random. It is the weakest bot on every ladder."""

import json
import random
import sys


def main() -> None:
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            random.seed(message["seed"])
        if "legal" in message:
            reply = {"id": message["id"], "action": random.choice(message["legal"])}
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()

"""How strong each house bot is, and what its games cost.

    python -m benchmarks.house_bots [BOT OPPONENT BOARDS [RULE_SET]]

With no arguments it plays each bot against the one below it, which takes about an hour of
CPU time. The seed is fixed, so the games are the same on any machine that keeps up with the clock.
"""

import json
import resource
import statistics
import subprocess
import sys

from benchmarks.report import report
from spades import Rules

PAIRS = [("rulebook", "random", 500), ("counter", "rulebook", 500), ("search", "counter", 200)]
PAIRS += [("expert", "search", 200)]
HEADER = ("Bot", "Against", "Rules", "Games", "Won, with 95% interval", "Faults", "CPU s a game")


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(bot: str, opponent: str, boards: int, rule_set: str = "classic") -> tuple[object, ...]:
    sides = len(Rules.named(rule_set).sides)
    bots = [f"house:{name}" for name in (bot, *[opponent] * (sides - 1))]
    # Without a sandbox the bots are our descendants, whose CPU time the kernel adds up for us.
    options = f"--boards {boards} --rules {rule_set} --seed house-bots --sandbox none --cores 1"
    command = [sys.executable, "-m", "spar", "match", *bots, *options.split(), "--json"]
    started = cpu_of_children()
    games = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["games"]
    seconds = (cpu_of_children() - started) / len(games)

    # The games of one board are not independent, so the interval is taken over boards.
    shares = [0.0] * boards
    for game in games:
        side = [seat["bot"] for seat in game["seats"]].index(0)
        shares[game["board"] - 1] += (game["result"]["ranks"][side] == 1) / sides
    # A few boards may all be split, so one won and one lost are added to the spread.
    margin = 1.96 * statistics.stdev([*shares, 0, 1]) / boards**0.5
    won = f"{statistics.mean(shares):.1%} ± {100 * margin:.1f}"
    faults = sum(len(game["result"]["faults"]) for game in games)
    return bot, opponent, rule_set, len(games), won, faults, f"{seconds:.2f}"


def main() -> None:
    match sys.argv[1:]:
        case []:
            rows = [measure(*pair) for pair in PAIRS]
        case [bot, opponent, boards, *rule_set] if boards.isdigit() and len(rule_set) <= 1:
            rows = [measure(bot, opponent, max(int(boards), 2), *rule_set)]
        case _:
            sys.exit(__doc__)
    report("The house bots", HEADER, rows)


if __name__ == "__main__":
    main()

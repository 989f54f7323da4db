"""The tables of the sample arena, on which the tests of security visit every route."""

from arena.jobs import workers
from arena.tables.players import Player
from arena.tables.services import creation, deals, jobs, seating
from spades import Rules
from tests.site.tables.helpers import play_bots, play_to_the_end


def add_sample_tables(users, worker_secret, markup, private_text):
    """Seat the user `other` at one table of each kind, and return the placeholders for routes."""
    player = Player(users["other"])

    def make(*seats):
        return creation.create_table(player, Rules(max_rounds=2), ["me", *seats])

    ended = make("shark", "open", "house:random")
    seating.join(Player(guest="sample"), ended, name=markup)
    ended = play_to_the_end(ended, note=private_text, log=private_text)
    live = play_bots(make("shark", "house:random", "shark"))
    worker = workers.find_token(worker_secret).workers.get()
    jobs.get_jobs(live).update(state="running", worker=worker, attempt=1)
    return {
        "open_table": make("open", "open", "shark").key,
        "live_table": live.key,
        "ended_table": ended.key,
        "deal_table": deals.play_deal(player, ended).key,
        "table_job": jobs.get_jobs(live).get().pk,
    }

from matches import house_bots
from matches.packages import HOUSE_BOTS


def test_every_role_is_filled_by_a_house_bot_that_exists():
    roles = {name: bot for name, bot in vars(house_bots).items() if name.isupper()}
    prefix = roles.pop("HOUSE_PREFIX")
    costly = roles.pop("COSTLY_BOTS")
    assert roles
    assert {*roles.values(), *costly} <= {prefix + name for name in HOUSE_BOTS}

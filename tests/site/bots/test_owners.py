import pytest
from django.test import Client

from tests.site.factories import make_bot, make_user

OWNERS = "/api/v1/bots/shark/owners/"


@pytest.fixture
def people(db):
    """Ada owns the bot, and has invited Bo."""
    users = [make_user(name) for name in ("ada", "bo", "cy")]
    make_bot("shark", users[0])
    clients = [Client() for _ in users]
    for client, user in zip(clients, users, strict=True):
        client.force_login(user)
    clients[0].post("/bots/shark/invite/", {"username": "BO"})
    return clients


def test_an_invitation_gives_nothing_until_it_is_accepted(people):
    ada, bo, cy = people
    assert "invites you to share" in bo.get("/account/notices/").text
    assert "You are invited" in bo.get("/bots/mine/").text
    assert bo.get("/api/v1/me/invitations/").json()["results"][0]["name"] == "shark"
    assert bo.get("/bots/shark/settings/").status_code == 403
    assert cy.post("/bots/shark/accept/").status_code == 403
    bo.post("/bots/shark/accept/")
    assert bo.get("/bots/shark/settings/").status_code == 200
    assert ada.get(OWNERS).json() == {"owners": ["ada", "bo"], "invited": []}


@pytest.mark.parametrize("who", [0, 1], ids=["withdrawn", "declined"])
def test_an_invitation_that_is_gone_cannot_be_accepted(people, who):
    assert people[who].delete(f"{OWNERS}bo/").status_code == 204
    assert people[1].post("/api/v1/bots/shark/accept/").status_code == 403


@pytest.mark.parametrize(("name", "words"), [("nobody", "No account"), ("bo", "has been invited")])
def test_a_pointless_invitation_says_why(people, name, words):
    assert words in people[0].post(OWNERS, {"username": name}).json()["username"][0]


def test_a_guest_cannot_turn_the_host_out(people):
    ada, bo, _ = people
    assert bo.delete(f"{OWNERS}ada/").status_code == 403
    bo.post("/bots/shark/accept/")
    assert "before you" in bo.delete(f"{OWNERS}ada/").json()["detail"]
    assert ada.delete(f"{OWNERS}bo/").status_code == 204
    assert bo.get(OWNERS).status_code == 403


def test_a_bot_is_handed_over_by_leaving_but_never_left_alone(people):
    ada, bo, _ = people
    bo.post("/bots/shark/accept/")
    assert ada.post("/bots/shark/owners/ada/remove/").url == "/bots/mine/"
    assert bo.delete(f"{OWNERS}bo/").status_code == 409

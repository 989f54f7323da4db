import pytest
from django.test import Client

from tests.site.factories import make_bot, make_user

OWNERS_URL = "/api/v1/bots/shark/owners/"


@pytest.fixture
def clients(db):
    """Signed-in clients for Ada, who owns the bot, Bo, whom she has invited, and Cy."""
    users = [make_user(name) for name in ("ada", "bo", "cy")]
    make_bot("shark", users[0])
    clients = [Client() for _ in users]
    for client, user in zip(clients, users, strict=True):
        client.force_login(user)
    clients[0].post("/bots/shark/invite/", {"username": "BO"})
    return clients


def test_an_invitation_gives_nothing_until_it_is_accepted(clients):
    ada, bo, cy = clients
    assert "invites you to share" in bo.get("/account/notices/").text
    assert "You are invited" in bo.get("/bots/mine/").text
    assert bo.get("/api/v1/me/invitations/").json()["results"][0]["name"] == "shark"
    assert bo.get("/bots/shark/settings/").status_code == 403
    assert cy.post("/bots/shark/accept/").status_code == 403
    bo.post("/bots/shark/accept/")
    assert bo.get("/bots/shark/settings/").status_code == 200
    assert ada.get(OWNERS_URL).json() == {"owners": ["ada", "bo"], "invited": []}


@pytest.mark.parametrize("who", [0, 1], ids=["withdrawn", "declined"])
def test_a_withdrawn_or_declined_invitation_cannot_be_accepted(clients, who):
    assert clients[who].delete(f"{OWNERS_URL}bo/").status_code == 204
    assert clients[1].post("/api/v1/bots/shark/accept/").status_code == 403


@pytest.mark.parametrize(("name", "words"), [("nobody", "No account"), ("bo", "has been invited")])
def test_an_invalid_invitation_is_refused_with_the_reason(clients, name, words):
    assert words in clients[0].post(OWNERS_URL, {"username": name}).json()["username"][0]


def test_a_later_owner_cannot_remove_an_earlier_one(clients):
    ada, bo, _ = clients
    assert bo.delete(f"{OWNERS_URL}ada/").status_code == 403
    bo.post("/bots/shark/accept/")
    assert "before you" in bo.delete(f"{OWNERS_URL}ada/").json()["detail"]
    assert ada.delete(f"{OWNERS_URL}bo/").status_code == 204
    assert bo.get(OWNERS_URL).status_code == 403


def test_an_owner_can_leave_unless_they_are_the_last(clients):
    ada, bo, _ = clients
    bo.post("/bots/shark/accept/")
    assert ada.post("/bots/shark/owners/ada/remove/").url == "/bots/mine/"
    assert bo.delete(f"{OWNERS_URL}bo/").status_code == 409

import pytest
from django.contrib.auth.models import AnonymousUser

from arena.common.error_views import server_error
from tests.site.factories import make_bot, make_user


def test_the_api_paginates_without_a_count_query(client, db, django_assert_num_queries):
    for name in "abcde":
        make_bot(name)
    names, url = [], "/api/v1/bots/?page_size=2"
    while url:
        with django_assert_num_queries(2) as queries:
            page = client.get(url).json()
        assert not any("COUNT(" in query["sql"] for query in queries)
        names.append("".join(bot["name"] for bot in page["results"]))
        url = page["next"]
    assert names == ["ab", "cd", "e"]
    assert "page=2" in page["previous"]


@pytest.mark.parametrize(("page", "status"), [("x", 200), ("-1", 200), ("2", 404), ("9" * 40, 404)])
def test_an_invalid_page_number_causes_no_server_error(client, db, page, status):
    assert client.get(f"/bots/?page={page}").status_code == status


@pytest.mark.parametrize("url", ["/bots/?q=%00", "/bots/a%00/", "/api/v1/bots/?name=%00"])
def test_a_nul_in_the_url_is_rejected(client, db, url):
    assert client.get(url).status_code == 400


def test_an_unknown_url_gives_a_page_on_the_site_and_json_in_the_api(client, db):
    assert "Go to the home page" in client.get("/nowhere/").text
    assert "nothing at this URL" in client.get("/api/v1/nowhere/").json()["detail"]


def test_the_page_for_a_server_error_needs_no_database(rf):
    request = rf.get("/")
    request.user = AnonymousUser()
    assert "<h1>Server error</h1>" in server_error(request).text


@pytest.mark.parametrize(
    ("body", "words"),
    [
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(" " * 3_000_000, "too large", id="huge"),
        ('{"name": 1e999}', "too large"),
        (r'{"name": "\ud800"}', "surrogate"),
        (r'{"name": ["\\\u0000"]}', "NUL"),
    ],
)
def test_json_that_cannot_be_stored_is_rejected(client, db, body, words):
    response = client.post("/api/v1/tokens/", body, content_type="application/json")
    assert (response.status_code, words in response.json()["detail"]) == (400, True)


def test_json_may_contain_emoji_and_escaped_backslashes(client, db):
    body = {"username": "🂡", "password": r"\u0000"}
    assert client.post("/api/v1/tokens/", body, content_type="application/json").status_code == 401


def test_signing_up_from_a_page_leads_back_to_it(client, db):
    assert 'href="/account/sign-up/?next=%2Fbots%2F%3Fq%3Dx"' in client.get("/bots/?q=x").text


def test_a_failed_action_redirects_back_with_its_error_but_never_to_another_site(client, db):
    owner = make_user()
    make_bot("shark", owner)
    client.force_login(owner)
    leave = "/bots/shark/owners/author/remove/"
    back = client.post(leave, headers={"Referer": "http://testserver/bots/mine/"}, follow=True)
    assert back.redirect_chain == [("http://testserver/bots/mine/", 302)]
    assert "The only owner cannot leave" in back.text
    assert client.post(leave, headers={"Referer": "http://example.org/"}).status_code == 409

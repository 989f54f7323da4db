"""Today's commands, routes, settings and Python names include all those of the release."""

import re
import sys

import pytest

from tests.release import interface
from tests.release.client import RECORDED
from tests.release.interface import recorded
from tests.sandbox_needs import need_bubblewrap
from tests.support import ROOT, spar


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return interface.describe(sys.executable, tmp_path_factory.mktemp("interface"), RECORDED)


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    return interface.unpack_arena(tmp_path_factory.mktemp("answers"))["answers"]


def find_missing(old, new, path=""):
    """What `old` has and `new` lacks. A list is taken as a set."""
    if isinstance(old, dict) and isinstance(new, dict):
        found = [f"{path}/{key} is gone" for key in old if key not in new]
        for key in (key for key in old if key in new):
            if key == "parameters" and isinstance(old[key], str):
                if not accepts_old_calls(old[key], new[key]):
                    found.append(f"{path}{old[key]} is now {new[key]}")
            elif not (key == "required" and old[key] is True):
                found += find_missing(old[key], new[key], f"{path}/{key}")
        return found
    if isinstance(old, list) and isinstance(new, list):
        return [
            f"{path} has lost {item!r}"
            for item in old
            if all(find_missing(item, candidate) for candidate in new)
        ]
    return [] if old == new else [f"{path} was {old!r} and is now {new!r}"]


def split_signature(signature):
    """The names that may be given by position, those by keyword, and those that must be given."""
    words = [word for word in signature.strip("()").split(", ") if word]
    star = next((place for place, word in enumerate(words) if word[0] == "*"), len(words))
    slash = words.index("/") if "/" in words else 0

    def names(part):
        return [word.rstrip("=") for word in part if word[0] not in "*/"]

    stars = {word.count("*") * "*" for word in words if word[0] == "*" and word != "*"}
    required = {word for word in names(words) if word in words}
    return names(words[:star]), {*names(words[slash:]), *stars}, required


def accepts_old_calls(old, new):
    old_positional, old_keywords, old_required = split_signature(old)
    positional, keywords, required = split_signature(new or "()")
    return (
        positional[: len(old_positional)] == old_positional
        and keywords >= old_keywords
        and required <= old_required
    )


@pytest.mark.parametrize(
    ("new", "accepted"),
    [
        ("(a, b=, c=, *, d=, e=)", True),
        ("(a=, b=, d=)", True),
        ("(b, a, *, d=)", False),
        ("(a, b, *, d=)", False),
        ("(a, *, b=, d=)", False),
        ("(a, b=, *, renamed=)", False),
        ("(a, b=, *, d=, e)", False),
    ],
)
def test_a_signature_may_only_gain_optional_parameters(new, accepted):
    assert accepts_old_calls("(a, b=, *, d=)", new) == accepted


@pytest.mark.parametrize(
    "part", ["commands", "management_commands", "routes", "openapi", "python_names"]
)
def test_nothing_released_is_lost(today, part):
    found = find_missing(recorded(part), today[part])
    assert not found, "\n".join(found)


@pytest.mark.parametrize("part", ["commands", "management_commands"])
def test_no_command_requires_a_new_flag_or_argument(today, part):
    for name, old in recorded(part).items():
        for kind, parameters in today[part][name].items():
            required = {key for key, facts in parameters.items() if facts["required"]}
            assert required <= set(old[kind]), name


def test_no_api_request_requires_a_new_field(today):
    schemas = today["openapi"]["components"]["schemas"]
    for name, old in recorded("openapi")["components"]["schemas"].items():
        if name.endswith("Request"):
            assert set(schemas[name].get("required", [])) <= set(old.get("required", [])), name


@pytest.mark.parametrize("call", ["--help", "-h", "help"])
def test_the_overview_lists_every_command(call):
    done = spar(call)
    assert done.returncode == 0
    assert set(recorded("commands")) <= set(done.stdout.split())


def test_the_version_and_the_help_of_one_command_can_be_asked_for():
    assert re.fullmatch(r"spar \d\S+\n", spar("--version").stdout)
    assert "--boards" in spar("help", "match").stdout


@pytest.mark.parametrize("command", interface.JSON_CALLS)
def test_json_output_keeps_its_keys(command, answers, tmp_path):
    if command == "doctor":
        need_bubblewrap()
    keys = interface.json_keys(sys.executable, tmp_path, command, answers)
    assert find_missing(recorded("json_keys")[command], keys) == []


def test_the_sites_settings_keep_their_defaults_and_are_still_read(tmp_path):
    assert (
        find_missing(recorded("settings"), interface.site_settings(sys.executable, tmp_path)) == []
    )


def test_the_variables_of_workers_sandboxes_and_compose_are_still_named_in_the_code():
    files = [ROOT / "docker-compose.yml", *ROOT.glob("deploy/*.yml")]
    files += [
        path for part in ["spar", "matches", "sandbox"] for path in ROOT.glob(f"{part}/**/*.py")
    ]
    code = "".join(path.read_text() for path in files)
    assert find_missing(recorded("other_variables"), re.findall(r"SPAR_[A-Z_]+", code)) == []
    assert '"spar-runtime"' in code

"""Prints the interface of the installed Spar as JSON. It runs in the release's Python and in ours.

With no argument it describes all that is public. Given the folder of recordings, it looks up the
recorded names and paths instead, wherever they are defined today.
"""

import ast
import importlib
import inspect
import json
import os
import pkgutil
import re
import runpy
import sys
import textwrap
from contextlib import suppress
from pathlib import Path
from unittest import mock

PACKAGES = ("spades", "sandbox", "matches", "ranking", "viewer", "spar", "bots", "arena")
EXPORTING = ["spades", "sandbox", "matches.packages", "matches.replay", "ranking.tournaments"]
EXPORTING += ["arena.operations.backup"]
METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
# Each of these routes stands for several, which its view tells apart.
ROUTE_WORDS = {
    "manage/<slug:act>/": "start pause resume cancel reveal reveal-all retry play-again "
    "renew-invitation add-organiser remove-organiser add-house-bot",
    "<str:name>/<slug:act>/": "withdraw disqualify check-again",
    "<slug:section>/": "bracket standings cross-table matches entrants about record",
    "guides/<slug:slug>/": "first-bot organise",
}
PROSE = {"description", "summary", "title", "example", "examples", "tags"}


def plain(value):
    return json.loads(json.dumps(value, default=str))


class Reached(BaseException):
    """Carries a command out of Typer, just before its arguments would be parsed."""


def command(name):
    from typer.core import TyperCommand

    def stop(self, context, arguments):
        raise Reached(self.get_params(context))

    with (
        mock.patch.object(TyperCommand, "parse_args", stop),
        mock.patch.object(sys, "argv", ["spar", name, "--help"]),
    ):
        try:
            runpy.run_module("spar", run_name="__main__")
        except Reached as reached:
            return command_parameters(reached.args[0])
        except SystemExit:
            return None


def command_parameters(parameters):
    found = {"arguments": {}, "flags": {}}
    for each in parameters:
        facts = {"required": each.required, "many": each.multiple or each.nargs != 1}
        facts["default"] = plain(each.default)
        if each.envvar:
            facts["environment"] = [each.envvar] if isinstance(each.envvar, str) else each.envvar
        if choices := getattr(each.type, "choices", None):
            facts["choices"] = plain(list(choices))
        if each.param_type_name == "argument":
            found["arguments"][str(len(found["arguments"]) + 1)] = facts
        else:
            for flag in [*each.opts, *each.secondary_opts]:
                found["flags"][flag] = facts | {"takes_value": not each.is_flag}
    return found


def commands(recorded):
    names = recorded or importlib.import_module("spar.cli").COMMANDS
    return {name: command(name) for name in names}


def management_commands():
    from django.core.management import BaseCommand, get_commands, load_command_class

    common = {action.dest for action in BaseCommand().create_parser("", "")._actions}
    found = {}
    for name, app in sorted(get_commands().items()):
        if app.startswith("arena.") or name in ("migrate", "changepassword", "createsuperuser"):
            found[name] = {"arguments": {}, "flags": {}}
        if not app.startswith("arena."):
            continue
        arguments, flags = found[name].values()
        for action in load_command_class(app, name).create_parser("", name)._actions:
            facts = {"required": action.required, "default": plain(action.default)}
            if not action.option_strings:
                arguments[str(len(arguments) + 1)] = facts
            elif action.dest not in common:
                facts["takes_value"] = action.nargs != 0
                flags |= dict.fromkeys(action.option_strings, facts)
    return found


def patterns(entries, prefix=""):
    for entry in entries:
        pattern = prefix + str(entry.pattern).removeprefix("^").removesuffix("$")
        # The admin's pages are named after models, and are no part of the interface.
        if pattern == "admin/":
            yield pattern
        elif hasattr(entry, "url_patterns"):
            yield from patterns(entry.url_patterns, pattern)
        else:
            yield pattern


def sample_paths(pattern):
    variants = [pattern]
    for ending, words in ROUTE_WORDS.items():
        if pattern.endswith(ending):
            variants = [re.sub(r"<[^<]+>/$", f"{word}/", pattern) for word in words.split()]
    for path in variants:
        path = re.sub(r"\(\?P<\w+>[^)]+\)", "x", path)
        path = re.sub(r"<int:\w+>", "7", path)
        yield "/" + re.sub(r"<[\w:]+>", "x", path).replace("\\", "")


def methods_of(view, recording):
    if view_class := getattr(view, "cls", None) or getattr(view, "view_class", None):
        handled = getattr(view, "actions", None) or dir(view_class)
        allowed = set(handled) & set(view_class.http_method_names)
        return [method for method in METHODS if method.lower() in allowed]
    while True:
        if listed := inspect.getclosurevars(view).nonlocals.get("request_method_list"):
            return [method for method in METHODS if method in listed]
        if not hasattr(view, "__wrapped__"):
            break
        view = view.__wrapped__
    # Such a view takes any method. Only those that it has a use for are promised.
    if recording:
        return ["GET", "POST"] if "POST" in inspect.getsource(view) else ["GET"]
    return METHODS


def routes(recorded):
    from django.urls import Resolver404, get_resolver, resolve

    every = (path for each in patterns(get_resolver().url_patterns) for path in sample_paths(each))
    found = {}
    for path in recorded or sorted(every):
        with suppress(Resolver404):
            match = resolve(path)
            # A lost route may fall to a wildcard, which then captures a word that is no sample.
            captured = {str(value) for value in match.captured_kwargs.values()}
            if captured <= {"x", "7", *" ".join(ROUTE_WORDS.values()).split()}:
                found[path] = methods_of(match.func, not recorded)
    return found


def without_prose(node, is_names=False):
    if isinstance(node, list):
        return [without_prose(each) for each in node]
    if not isinstance(node, dict):
        return node
    kept = {key: value for key, value in node.items() if is_names or key not in PROSE}
    if not is_names and "parameters" in kept:
        kept["parameters"] = {f"{p['name']} in {p['in']}": p for p in kept["parameters"]}
    return {k: without_prose(v, k == "properties" and not is_names) for k, v in kept.items()}


def openapi():
    from django.test import Client

    schema = Client(SERVER_NAME="localhost").get("/api/v1/schema/").content
    return without_prose(json.loads(schema))


def parameters_of(function):
    """As in a signature, with `=` after those that may be left out."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for each in parameters
    ]
    return str(inspect.Signature(bare)).replace("=0", "=")


def is_ours(thing):
    return getattr(thing, "__module__", "").partition(".")[0] in PACKAGES


def describe_class(cls):
    names = set()
    for base in filter(is_ours, cls.__mro__):
        names |= {*vars(base), *vars(base).get("__annotations__", ())}
        names |= set(getattr(base, "__members__", ()))
        for member in vars(base).values():
            if inspect.isfunction(member):
                with suppress(OSError):
                    names |= assigned_attributes(inspect.getsource(member))
    protocols = {"__iter__", "__enter__", "__exit__", "__call__", "__len__", "__getitem__"}
    public = sorted(name for name in names if not name.startswith("_") or name in protocols)
    methods = [name for name in public if inspect.isroutine(getattr(cls, name, None))]
    methods = [name for name in methods if callable(getattr(cls, name))]
    return {
        "parameters": parameters_of(cls),
        "bases": [base.__name__ for base in cls.__mro__[1:-1] if issubclass(base, Exception)],
        "methods": {name: {"parameters": parameters_of(getattr(cls, name))} for name in methods},
        "attributes": [name for name in public if name not in methods],
    }


def assigned_attributes(source):
    return {
        node.attr
        for node in ast.walk(ast.parse(textwrap.dedent(source)))
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and getattr(node.value, "id", "") == "self"
    }


def describe_name(thing):
    if inspect.isclass(thing):
        return describe_class(thing)
    return {"parameters": parameters_of(thing)} if inspect.isroutine(thing) else {}


def public_names():
    """Every name that the release's docs use is among those that a package exports."""
    found = {name: importlib.import_module(name).__all__ for name in EXPORTING}
    for package in ["matches", "ranking"]:
        for each in pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}."):
            if not each.ispkg:
                found[each.name] = [
                    name
                    for name, thing in vars(importlib.import_module(each.name)).items()
                    if (inspect.isclass(thing) or inspect.isroutine(thing))
                    and thing.__module__ == each.name
                    and not name.startswith("_")
                ]
    return found | {"arena.wsgi": ["application"], "arena.server": ["wsgi_app"]}


def python_names(recorded):
    found = {}
    for path, names in (recorded or public_names()).items():
        with suppress(ModuleNotFoundError):
            module = importlib.import_module(path)
            present = (name for name in sorted(names) if hasattr(module, name))
            found[path] = {name: describe_name(getattr(module, name)) for name in present}
    return found


def main():
    def recorded(name):
        return sys.argv[1:] and json.loads(Path(sys.argv[1], f"{name}.json").read_text())

    os.environ["DJANGO_SETTINGS_MODULE"] = "arena.settings"
    importlib.import_module("django").setup()
    interface = {
        "commands": commands(recorded("commands")),
        "management_commands": management_commands(),
        "routes": routes(recorded("routes")),
        "openapi": openapi(),
        "python_names": python_names(recorded("python_names")),
    }
    print(json.dumps(interface))


if __name__ == "__main__":
    main()

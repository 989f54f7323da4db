"""Templates obey the order of the apps, which import-linter checks only for Python code."""

import re
import tomllib

from tests.support import ROOT

ARENA = ROOT / "platform" / "arena"


def get_app_levels():
    """Return each app's level in the import contract. The highest app has level 0."""
    config = tomllib.loads((ROOT / "pyproject.toml").read_text())
    contracts = config["tool"]["importlinter"]["contracts"]
    (layers,) = (each["layers"] for each in contracts if each.get("containers") == ["arena"])
    return {app: level for level, layer in enumerate(layers) for app in layer.split(" | ")}


def test_no_template_loads_the_tags_or_templates_of_a_higher_app():
    levels = get_app_levels()
    templates = list(ARENA.glob("*/templates/**/*.html"))
    assert templates
    for template in templates:
        app, text = template.relative_to(ARENA).parts[0], template.read_text()
        used = " ".join(re.findall(r"{% load (.*?) %}", text)).split()
        used += re.findall(r'{% (?:include|extends) "(\w+)/', text)
        not_lower = {name for name in used if name in levels and levels[name] <= levels[app]}
        assert not_lower <= {app}, template

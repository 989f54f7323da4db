"""Builds a Cargo project offline, with the crates that it has vendored."""

import posixpath
import re
from collections.abc import Callable

from matches.packages.builds.plans.plan import Plan
from matches.packages.layouts.code_files import CodeFile
from matches.packages.layouts.declarations import find_cargo_binary
from matches.packages.layouts.recipe import Recipe

TOOL = "cargo"
_ENVIRONMENT = {
    "CARGO_TARGET_DIR": "/tmp/target",
    "CARGO_BUILD_JOBS": "2",
    "CARGO_PROFILE_RELEASE_STRIP": "debuginfo",
}
# `cargo vendor` only prints these lines, so they are often missing.
_USE_VENDORED = """
[source.crates-io]
replace-with = "vendored-sources"
[source.vendored-sources]
directory = "vendor"
"""


def make_plans(recipe: Recipe, entry: CodeFile, plain: Plan, _: Callable[[], str]) -> list[Plan]:
    project = recipe.project
    name = find_cargo_binary(entry, project)
    if not re.fullmatch(r"\w[\w-]{0,99}", name):
        return [plain]
    files: dict[str, bytes | None] = {}
    vendor = next((path for path in project.paths if path.endswith("/.cargo-checksum.json")), "")
    if found := re.match(r"(|.*?/)vendor/", vendor):
        config = found[1] + ".cargo/config"
        config += "" if config in project.paths else ".toml"
        settings = project.read(config) if config in project.paths else b""
        if b"replace-with" not in settings:
            files[config] = settings + _USE_VENDORED.encode()
    if lock := project.find_above(entry.path, "Cargo.lock"):
        # Cargo before 1.78 refuses version 4, which differs only in how it writes Git URLs.
        files[lock] = re.sub(rb"(?m)^version = 4\b", b"version = 3", project.read(lock))
    # Unlike `cargo build`, this leaves only the program, and in a known place.
    install = "cargo install --quiet --offline --no-track --root /out/spar-build --bin"
    folder = posixpath.dirname(project.find_above(entry.path, "Cargo.toml"))
    run = (f"./spar-build/bin/{name}",)
    return [
        Plan((*install.split(), name, "--path", f"./{folder}"), run, _ENVIRONMENT, files, TOOL),
        plain,
    ]

"""Says what to do about build errors that are due to the arena's toolchains or lack of network."""

import re

# A pattern for a build's log, and advice in which {version} is the toolchain's version.
_HINTS = {
    r"edition.{0,60}2024|2024.{0,20}edition": (
        'Rust\'s 2024 edition needs Rust 1.85, but this is {version}. Set edition = "2021" in '
        "Cargo.toml, or ask the arena's operator for a newer Rust."
    ),
    r"requires rustc|use of unstable library feature": (
        "The bot or one of its crates needs a newer Rust than {version}. Vendor older versions of "
        "the crates, or ask the arena's operator for a newer Rust."
    ),
    r"no matching package|offline mode|use of undeclared crate|can't find crate": (
        "A build has no network. Run `cargo vendor`, and include the folder vendor in the upload."
    ),
    r"module lookup disabled|missing go\.sum entry|no required module provides": (
        "A build has no network. Run `go mod vendor`, and include the folder vendor in the upload."
    ),
    r"is not in (?:GOROOT|std)|requires go1\.|module requires Go|undefined: (?:min|max|clear)\b": (
        "This is {version}. Use only what that version has, or ask the arena's operator for a "
        "newer one."
    ),
    r"error: package (?!java)[\w.]+ does not exist": (
        "Spar does not download Maven's or Gradle's dependencies. Put their jars in lib/ "
        "(`mvn dependency:copy-dependencies -DoutputDirectory=lib`), or upload a runnable jar."
    ),
    r"Could not resolve \"[^.]": (
        "A build has no network. Run `npm install --omit=dev`, and include node_modules in the "
        "upload."
    ),
    r"CMake [\d.]+ or higher is required": "Lower cmake_minimum_required in CMakeLists.txt.",
    r"FetchContent|Could not find a package configuration": (
        "A build has no network and no extra libraries. Include the library's source in the upload."
    ),
}


def find_hint(log: str) -> str:
    return next((hint for pattern, hint in _HINTS.items() if re.search(pattern, log)), "")

"""Turns an author's files into a program that a sandbox can start.

`uploads` unpacks the files, `layouts` finds the entry file, `builds` compiles the bot, and `checks`
tests the result.
"""

from matches.packages.builds.build_cache import prepare
from matches.packages.builds.builder import BuildResult, build, program
from matches.packages.builds.toolchains import toolchains
from matches.packages.checks.checklist import CheckFailure, Checklist, CheckStep
from matches.packages.checks.runner import check
from matches.packages.errors import AmbiguousEntryError, PackageError, UnknownEntryError
from matches.packages.languages import LANGUAGES, Language
from matches.packages.limits import MAX_PACKED
from matches.packages.starters import STARTERS, starter_zip
from matches.packages.uploads.archives import extract, pack
from matches.packages.uploads.source import HOUSE_BOTS, BotSource, bot_name, load, unpack

__all__ = [
    "HOUSE_BOTS",
    "LANGUAGES",
    "MAX_PACKED",
    "STARTERS",
    "AmbiguousEntryError",
    "BotSource",
    "Build",
    "BuildResult",
    "CheckFailure",
    "CheckStep",
    "Checklist",
    "Failure",
    "Language",
    "PackageError",
    "Source",
    "Step",
    "UnknownEntryError",
    "bot_name",
    "build",
    "check",
    "extract",
    "load",
    "pack",
    "prepare",
    "program",
    "starter_zip",
    "toolchains",
    "unpack",
]


# Names from release 0.1, kept for programs that use them.
Source = BotSource
Failure = CheckFailure
Step = CheckStep
Build = BuildResult

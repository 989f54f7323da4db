"""A bot's way from its author's files to a program that a sandbox can start."""

from matches.packages.building import Build, build, program
from matches.packages.checking import check
from matches.packages.checklist import Checklist, Failure, Step
from matches.packages.errors import PackageError
from matches.packages.languages import LANGUAGES, Language
from matches.packages.limits import MAX_PACKED
from matches.packages.shelf import prepare
from matches.packages.source import HOUSE_BOTS, Source, bot_name, load, unpack
from matches.packages.starters import STARTERS, starter_zip
from matches.packages.toolchains import toolchains
from matches.packages.zips import extract, pack

__all__ = [
    "HOUSE_BOTS",
    "LANGUAGES",
    "MAX_PACKED",
    "STARTERS",
    "Build",
    "Checklist",
    "Failure",
    "Language",
    "PackageError",
    "Source",
    "Step",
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

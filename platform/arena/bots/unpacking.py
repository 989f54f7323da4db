"""Unpacking an upload, and deciding its entry file: by asking, or from an owner's last answer."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import BinaryIO, cast

from django.core.files import File

from arena.bots.models import Bot
from arena.common.exceptions import UserError
from matches import packages
from matches.packages.errors import quote_name, quote_names

# A list longer than this is no help, and the author can type a path instead.
MAX_CANDIDATES = 50


class EntryQuestion(UserError):
    """The author must say which of `candidates` starts the bot. Nothing has been stored."""

    def __init__(self, question: str, candidates: list[str]) -> None:
        super().__init__(
            f"{question} Upload it again with one of these as `entry`, or as --entry of "
            f"`spar submit`: {quote_names(candidates)}.",
            field="entry",
        )
        self.question = question
        self.candidates = candidates[:MAX_CANDIDATES]


@dataclass(frozen=True)
class UnpackedUpload:
    source: packages.BotSource
    # The bot's fields to change if the upload is stored, so that a new answer is remembered.
    answer: dict[str, str]


def unpack_upload(
    bot: Bot, upload: "File[bytes]", entry: str, max_bytes: int, scratch: Path
) -> UnpackedUpload:
    """Unpack an upload below `scratch`. `entry` is the author's answer, or "" if none was given."""
    folders = (scratch / str(number) for number in count())

    def unpack(entry: str) -> packages.BotSource:
        file = cast(BinaryIO, upload.file)
        file.seek(0)
        return packages.unpack(file, upload.name or "", next(folders), entry, max_bytes)

    try:
        return _use_answer(unpack, entry) if entry else UnpackedUpload(_find(unpack, bot), {})
    except packages.AmbiguousEntryError as error:
        raise EntryQuestion(error.question, error.candidates) from error
    except packages.UnknownEntryError as error:
        raise UserError(str(error), field="entry") from error
    except packages.PackageError as error:
        raise UserError(str(error), field="file") from error


def _use_answer(unpack: Callable[[str], packages.BotSource], entry: str) -> UnpackedUpload:
    source, found = unpack(entry), ""
    with suppress(packages.PackageError):
        found = unpack("").found_entry
    return UnpackedUpload(source, {"chosen_entry": source.found_entry, "rejected_entry": found})


def _find(unpack: Callable[[str], packages.BotSource], bot: Bot) -> packages.BotSource:
    """Use the bot's remembered entry, but only where the question is the one that it answered."""
    chosen = bot.chosen_entry
    try:
        source = unpack("")
    except packages.AmbiguousEntryError as error:
        if chosen not in error.candidates:
            raise
        return unpack(chosen)
    except packages.PackageError:
        if chosen:
            with suppress(packages.UnknownEntryError):
                return unpack(chosen)
        raise
    if chosen in ("", source.found_entry) or not (source.folder / chosen).is_file():
        return source
    if source.found_entry and source.found_entry == bot.rejected_entry:
        return unpack(chosen)
    if (source.folder / "bot.toml").is_file():
        return source
    raise EntryQuestion(
        f"You chose {quote_name(chosen)} for an earlier version, but in this upload "
        f"{quote_name(source.found_entry)} looks like the bot.",
        [source.found_entry, chosen],
    )

"""Saves and opens stored files in the same way on every storage back end."""

import errno
import gzip
import logging
import secrets
from contextlib import suppress
from http import HTTPStatus

from django.core.files import File
from django.core.files.storage import default_storage

from arena.common.exceptions import UserError

log = logging.getLogger(__name__)

GZIP_MAGIC = b"\x1f\x8b"


class StorageUnavailable(UserError):
    """The storage as a whole is failing, so no file and no job is to blame."""

    def __init__(self) -> None:
        super().__init__(
            "The arena cannot use its file storage at the moment. Try again later. The operator "
            "can find the cause in the log.",
            status=HTTPStatus.SERVICE_UNAVAILABLE,
        )


def save_new_file(name: str, content: "File[bytes]") -> str:
    """Save a file with a random suffix in its name, and return that name.

    Some storages, such as S3, would otherwise overwrite a file with the same name.
    """
    stem, dot, extensions = name.partition(".")
    return save_file(f"{stem}-{secrets.token_hex(6)}{dot}{extensions}", content)


def save_file(name: str, content: "File[bytes]") -> str:
    try:
        return default_storage.save(name, content)
    except Exception as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            # Otherwise every attempt would leave a partial file that no row names.
            with suppress(OSError):
                default_storage.delete(name)
            raise
        raise _report_outage(error) from error


def delete_file(name: str) -> None:
    try:
        default_storage.delete(name)
    except Exception as error:
        raise _report_outage(error) from error


def open_file(name: str) -> "File[bytes]":
    """Open a file. Raises FileNotFoundError if it is missing, or StorageUnavailable."""
    try:
        file = default_storage.open(name)
        # Cloud storages download a file at its first use, so that is where they fail.
        file.seek(0)
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError):
        raise
    except OSError as error:
        raise _report_outage(error) from error
    except Exception as error:
        # Each cloud library has its own exceptions, so ask the storage what this one means.
        if not _exists(name):
            raise FileNotFoundError(errno.ENOENT, "No such file", name) from error
        raise
    return file


def read_gzip_file(name: str) -> bytes:
    """Return the content of a .gz file, which Azure has already decompressed on download."""
    with open_file(name) as file:
        content: bytes = file.read()
    return gzip.decompress(content) if content.startswith(GZIP_MAGIC) else content


def _exists(name: str) -> bool:
    try:
        return default_storage.exists(name)
    except Exception as error:
        raise _report_outage(error) from error


def _report_outage(error: Exception) -> StorageUnavailable:
    log.error("The file storage failed: %s: %s", type(error).__name__, error)
    return StorageUnavailable()

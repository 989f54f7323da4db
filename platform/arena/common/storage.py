"""Storing a file where no other is."""

import secrets

from django.core.files import File
from django.core.files.storage import default_storage


def save_new_file(name: str, content: "File[bytes]") -> str:
    """Gives the name that it got. Some storages, S3 among them, would overwrite a namesake."""
    stem, dot, extensions = name.partition(".")
    return default_storage.save(f"{stem}-{secrets.token_hex(6)}{dot}{extensions}", content)

import secrets

from django.core.files import File
from django.core.files.storage import default_storage


def save_new_file(name: str, content: "File[bytes]") -> str:
    """Save a file with a random suffix in its name, and return that name.

    Some storages, such as S3, would otherwise overwrite a file with the same name.
    """
    stem, dot, extensions = name.partition(".")
    return default_storage.save(f"{stem}-{secrets.token_hex(6)}{dot}{extensions}", content)

"""Stands in for mounts where there is no sandbox."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path


def make_path_rewriter(host_paths: Mapping[str, Path]) -> Callable[[str], str]:
    """Return a function that replaces each path such as /bot in a text with the host's path."""
    # Match a path at the start of a word, or right after an option such as -I.
    choices = "|".join(map(re.escape, sorted(host_paths, key=len, reverse=True)))
    pattern = re.compile(rf"(?:(?<![\w./])|(?<=-[A-Za-z]))({choices})(?![\w.-])")
    # Windows accepts forward slashes too, and a shell would remove backslashes.
    return lambda text: pattern.sub(lambda match: host_paths[match[1]].as_posix(), text)

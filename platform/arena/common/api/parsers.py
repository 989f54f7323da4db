import json
import re
from typing import Any

from rest_framework import parsers
from rest_framework.exceptions import ParseError

# A NUL as json.dumps writes it, or half of a surrogate pair. A database can store neither.
UNSTORABLE = re.compile(r"(?<!\\)(\\\\)*\\u0000|[\ud800-\udfff]")


class JSONParser(parsers.JSONParser):
    """Rejects JSON that is valid, but that Python or the database could not handle."""

    def parse(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            data = super().parse(*args, **kwargs)
            text = json.dumps(data, ensure_ascii=False, allow_nan=False)
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None
        except ValueError:
            raise ParseError("The JSON contains a number that is too large.") from None
        if UNSTORABLE.search(text):
            raise ParseError("The JSON contains a NUL character, or half of a surrogate pair.")
        return data

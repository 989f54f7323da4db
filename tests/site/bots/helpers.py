import re

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support import SHORTEST_BOT


def post_upload(client, url="/api/v1/bots/", filename="shark.py", source=SHORTEST_BOT, **fields):
    content = source.encode() if isinstance(source, str) else source
    return client.post(url, {"file": SimpleUploadedFile(filename, content), **fields})


def get_shown(page, marker):
    """Return the `shown` field of the form whose opening tag contains the marker."""
    form = re.search(rf"<form[^>]*{re.escape(marker)}.*?</form>", page.text, re.DOTALL)[0]
    return re.search(r'name="shown" value="([^"]*)"', form)[1]

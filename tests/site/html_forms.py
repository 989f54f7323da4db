"""Reads the forms of a page, and submits them with the cookies and headers of a browser."""

from copy import deepcopy
from dataclasses import dataclass, field
from html.parser import HTMLParser

from django.test import Client

ORIGIN = "http://testserver"


@dataclass
class Form:
    page: str
    action: str
    # What a browser sends if nothing is edited, for inputs and text areas.
    values: dict[str, str] = field(default_factory=dict)
    hidden: dict[str, str] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)


class _FormParser(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.page, self.forms, self._form, self._text_area = page, [], None, None

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form" and attrs.get("method") == "post":
            self._form = Form(self.page, attrs.get("action") or self.page)
            self.forms.append(self._form)
        elif self._form and "formaction" in attrs:
            self._form.action = attrs["formaction"]
        elif self._form and (name := attrs.get("name")):
            self._form.names.add(name)
            self._text_area = name if tag == "textarea" else None
            kind = attrs.get("type")
            if kind == "hidden":
                self._form.hidden[name] = attrs.get("value", "")
            elif "checked" in attrs:
                self._form.values[name] = attrs.get("value", "on")
            elif tag == "input" and kind not in ("checkbox", "radio", "file", "submit"):
                self._form.values[name] = attrs.get("value", "")

    def handle_data(self, data):
        if self._text_area:
            self._form.values[self._text_area] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        self._text_area = None
        if tag == "form":
            self._form = None


def list_forms(response):
    parser = _FormParser(response.request["PATH_INFO"])
    parser.feed(response.text)
    return parser.forms


def find_form(response, containing=None):
    """Return the last form that has this field or this action. The first is for signing out."""
    forms = list_forms(response)
    return [each for each in forms if containing in {None, each.action, *each.names}][-1]


class FormClient(Client):
    def __init__(self, user=None):
        super().__init__(enforce_csrf_checks=True)
        if user:
            self.force_login(user)

    def open_form(self, url, containing=None):
        return find_form(self.get(url, follow=True), containing)

    def submit(self, form, follow=False, origin=ORIGIN, **typed):
        headers = {"Origin": origin, "Referer": ORIGIN + form.page}
        data = form.hidden | form.values | typed
        return self.post(form.action, data, follow=follow, headers=headers)

    def clone(self):
        """Return this browser as it is now. A response to the clone never reaches the original."""
        other = FormClient()
        other.cookies = deepcopy(self.cookies)
        return other

from django import template

from arena.bots.languages import get_language_name
from arena.bots.quota import format_bytes
from arena.bots.uploads import describe_too_large

register = template.Library()
register.filter("language_name", get_language_name)
register.filter("format_bytes", format_bytes)
register.filter("too_large_message", describe_too_large)

from django import template

from arena.bots.languages import get_language_name
from arena.bots.quota import format_bytes

register = template.Library()
register.filter("language_name", get_language_name)
register.filter("format_bytes", format_bytes)

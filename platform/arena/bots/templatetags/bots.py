from django import template

from arena.bots.languages import get_language_name

register = template.Library()
register.filter("language_name", get_language_name)

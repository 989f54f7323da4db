from django import template

from arena.bots.progress import language_name

register = template.Library()
register.filter("language_name", language_name)

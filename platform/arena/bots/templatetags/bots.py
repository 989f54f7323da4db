from django import template

from arena.bots.queue_status import language_name

register = template.Library()
register.filter("language_name", language_name)

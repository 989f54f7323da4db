from typing import Any

from django import template

from arena.bots.models import Bot

register = template.Library()


@register.inclusion_tag("challenges/button.html")
def challenge_button(bot: Bot) -> dict[str, Any]:
    return {"bot": bot}

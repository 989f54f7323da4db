"""Tells a processor in `needs` from a language: "go x86_64" becomes "built:x86_64 go"."""

from collections.abc import Callable

from django.apps.registry import Apps
from django.db import migrations


def rewrite_needs(apps: Apps, rewrite_word: Callable[[str], str]) -> None:
    for model in (apps.get_model("bots", "Version"), apps.get_model("jobs", "Job")):
        for old in set(model.objects.values_list("needs", flat=True)):
            new = " ".join(sorted(filter(None, map(rewrite_word, old.split()))))
            if new != old:
                model.objects.filter(needs=old).update(needs=new)


def mark_processors(apps: Apps, schema_editor: object) -> None:
    rows = apps.get_model("bots", "Version").objects.values_list("language", "needs").distinct()
    processors = {word for language, needs in rows for word in needs.split() if word != language}
    rewrite_needs(apps, lambda word: f"built:{word}" if word in processors else word)


def unmark_processors(apps: Apps, schema_editor: object) -> None:
    """Keep the languages and the processors, and drop the toolchains and the exclusions."""
    processors = set(apps.get_model("jobs", "Worker").objects.values_list("machine", flat=True))

    def unmark(word: str) -> str:
        prefix, _, rest = word.partition(":")
        if not rest:
            return word
        return rest if prefix == "built" and rest in processors else ""

    rewrite_needs(apps, unmark)


class Migration(migrations.Migration):
    dependencies = [("bots", "0004_build_environments"), ("jobs", "0006_worker_environments")]

    operations = [migrations.RunPython(mark_processors, unmark_processors)]

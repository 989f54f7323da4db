"""A command's help, in the manner of a manual page."""

from typing import Any

from typer.core import TyperArgument, TyperCommand


class Command(TyperCommand):
    """Spells arguments as their metavars do, and lists only those that have something to say."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._arguments = [each for each in self.params if isinstance(each, TyperArgument)]
        for argument in self._arguments:
            argument.hidden = True

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *map(_spelt, self._arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        if rows := [(_spelt(each), each.help) for each in self._arguments if each.help]:
            with formatter.section("Arguments"):
                formatter.write_dl(rows)
        super().format_options(ctx, formatter)


def _spelt(argument: TyperArgument) -> str:
    name = argument.metavar or str(argument.name).upper()
    if argument.nargs != 1 and "..." not in name:
        name += "..."
    return name if argument.required or name.startswith("[") else f"[{name}]"

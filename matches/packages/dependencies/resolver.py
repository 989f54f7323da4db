"""Chooses the versions to install. It leaves out what cannot be had, and says why."""

import re
from collections.abc import Callable, Sequence

from packaging.requirements import Requirement

from matches.packages.dependencies.uv import Uv, UvError
from matches.packages.errors import quote_name

Pins = tuple[str, ...]


class Resolver:
    """`find_problem` says why some pins must not be installed, or returns "" if they may be."""

    def __init__(
        self,
        uv: Uv,
        constraints: Sequence[str],
        preferences: Sequence[str],
        find_problem: Callable[[Pins], str],
    ) -> None:
        self._uv = uv
        self._constraints, self._preferences = constraints, preferences
        self._find_problem = find_problem
        self._accepted: list[str] = []
        self.pins: Pins = ()
        # Why each requirement was left out.
        self.problems: dict[str, str] = {}

    def add(self, requirements: Sequence[str]) -> None:
        """Accept as many as possible. Bisection finds the few that fail in a long list."""
        if not requirements:
            return
        try:
            pins = self._resolve([*self._accepted, *requirements])
            problem = self._find_problem(pins)
        except UvError:
            problem = self._explain(requirements[0]) if len(requirements) == 1 else "unsolvable"
        if not problem:
            self._accepted += requirements
            self.pins = pins
        elif len(requirements) == 1:
            self.problems[requirements[0]] = problem
        else:
            middle = len(requirements) // 2
            self.add(requirements[:middle])
            self.add(requirements[middle:])

    def _resolve(self, requirements: Sequence[str]) -> Pins:
        return self._uv.resolve(requirements, self._constraints, self._preferences)

    def _explain(self, requirement: str) -> str:
        try:
            self._uv.resolve([requirement], (), ())
        except UvError as error:
            return self._explain_alone(Requirement(requirement).name, str(error))
        return "it conflicts with the bot's other requirements. Allow more versions of it"

    def _explain_alone(self, name: str, output: str) -> str:
        python = self._uv.target.describe()
        if missing := re.search(r"(?:Because|and) ([\w.-]+)\S* was not found in the", output):
            if missing[1] == name:
                return "the package index has no such package. Check its spelling"
            return f"it needs {quote_name(missing[1])}, which the package index does not have"
        try:
            pins = self._uv.resolve([name], (), ())
        except UvError:
            if "No solution found" not in output:
                return f"the installer reported: {output[:300]}"
            return (
                f"it, or a package that it needs, has no wheel for {python}. Packages are never "
                "built from source. If it is pure Python, copy it into the bot's folder"
            )
        newest = next(pin for pin in pins if get_name(pin) == name)
        return f"that version has no wheel for {python}. The newest that has one is {newest}"


def get_name(pin: str) -> str:
    return pin.partition("==")[0]

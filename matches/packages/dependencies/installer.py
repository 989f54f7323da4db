"""Turns a bot's requirements into pins, and pins into a directory in the cache."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from packaging.requirements import Requirement

from matches.packages.dependencies import bundled_numpy
from matches.packages.dependencies.cache import PackageCache, measure
from matches.packages.dependencies.lock import Lock, make_key
from matches.packages.dependencies.requirements import Requirements
from matches.packages.dependencies.resolver import Pins, Resolver, get_name
from matches.packages.dependencies.settings import PackageSettings
from matches.packages.dependencies.target import find_target
from matches.packages.dependencies.uv import IndexUnavailable, OutOfTime, Uv, UvError, find_uv
from matches.packages.errors import BuildError, quote_name
from sandbox import Sandbox
from sandbox.values import MIB

# Every Python bot has `spades`. A package with one of these names would be someone else's.
_PROVIDED = {"spades", "spar", "spar-arena", "spar-tools", "python"}
_PIN = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*==\d{1,9}(\.\d{1,9})*((a|b|rc|\.post)\d{1,9})?", re.ASCII)
_TURNED_OFF = "Installing packages is turned off here, so the bot's requirements are ignored."


class _TooLarge(Exception):
    pass


@dataclass
class Installer:
    """Its methods raise `IndexUnavailable` if they need the index and it does not answer.

    `announce` is told each pin before it is downloaded, and `use_index` surrounds each use of the
    index, to which it makes at most `connections` at a time.
    """

    sandbox: Sandbox
    cache: PackageCache
    settings: PackageSettings
    index: str | Path
    check_stop: Callable[[], None] = lambda: None
    announce: Callable[[str], None] = lambda _: None
    use_index: Callable[[], AbstractContextManager[None]] = nullcontext
    connections: int = 8

    def install_requirements(self, requirements: Requirements, imports_batch: bool = False) -> Lock:
        """Install what is allowed and available. The lock's warnings name the rest."""
        target = find_target(self.sandbox)
        if imports_batch and (bundled := bundled_numpy.make_lock(requirements, target)):
            return self.install_pins(bundled)
        lock = Lock(target, self.settings.index_id)
        if self.settings.allowed == ():
            return replace(lock, warnings=(_TURNED_OFF,))
        warnings, preferences = list(requirements.warnings), requirements.read_locked_versions()
        wanted, refused = [], []
        for each in filter(target.needs, requirements.wanted):
            if each.name in _PROVIDED:
                continue
            if each.name in sys.stdlib_module_names:
                warnings.append(f"{each.name} is part of Python, so it need not be installed.")
            elif self.settings.allows(each.name):
                wanted.append(_format(each))
            else:
                refused.append(each.name)
                # In `pip freeze`, it may be something that an allowed package depends on.
                preferences.append(f"{each.name}{each.specifier}")
        preferences = list(filter(_PIN.fullmatch, preferences))
        constraints = [
            f"{each.name}{each.specifier}"
            for each in filter(target.needs, requirements.constraints)
        ]
        try:
            pins, problems = self._choose(list(dict.fromkeys(wanted)), constraints, preferences)
        except OutOfTime:
            pins, problems = (), {}
            warnings.append(
                "No package was installed, because that took more than the "
                f"{self.settings.seconds} s allowed. Ask for fewer packages, or try again."
            )
        installed = {get_name(pin): pin for pin in pins}
        for requirement, problem in problems.items():
            warning = f"{quote_name(requirement)} was not installed: {problem}."
            if other := installed.get(Requirement(requirement).name):
                warning += f" The bot has {other} instead."
            warnings.append(warning)
        refused = [name for name in dict.fromkeys(refused) if name not in installed]
        lock = replace(lock, pins=pins, refused=tuple(refused), warnings=tuple(warnings))
        if pins:
            self.cache.add_set(lock)
        return lock

    def install_pins(self, lock: Lock) -> Lock:
        """Install a stored bot's versions for this sandbox, or raise `BuildError`.

        The list and the size cap held when it was uploaded, so they do not apply again.
        """
        target = find_target(self.sandbox)
        lock = bundled_numpy.adapt_lock(lock, target)
        if lock.target == target and self.cache.find_set(lock):
            return lock
        is_bundled = lock.index_id == bundled_numpy.INDEX_ID
        if is_bundled and (own_pin := bundled_numpy.find_pin(target)):
            wheel = self.cache.get_wheel(target, lock.index_id, own_pin)
            unpack = partial(bundled_numpy.unpack, target)
            self.cache.add_wheel(wheel, unpack, self.sandbox, self.check_stop)
            self.cache.add_set(lock)
            return lock
        try:
            with self._open_uv() as uv:
                if lock.target != target:
                    # Another Python may need further packages, such as backports.
                    wanted = [str(bundled_numpy.REQUIREMENT)] if is_bundled else lock.pins
                    lock = replace(lock, target=target, pins=uv.resolve(wanted, (), ()))
                for pin in lock.pins:
                    self._fetch(uv, lock.index_id, pin, max_bytes=sys.maxsize)
        except UvError as error:
            reason = f"The bot's packages cannot be installed for {target.describe()}."
            raise BuildError(f"{reason}\n{error}") from None
        except OutOfTime:
            # The wheels that did arrive are kept, so the next try gets further.
            raise IndexUnavailable("The download is too slow.") from None
        self.cache.add_set(lock)
        return lock

    def _choose(
        self, wanted: Sequence[str], constraints: Sequence[str], preferences: Sequence[str]
    ) -> tuple[Pins, dict[str, str]]:
        """Return pins whose wheels are now cached, and why each other requirement is left out."""
        if not wanted:
            return (), {}
        target, index_id = find_target(self.sandbox), self.settings.index_id
        key = make_key(target, index_id, sorted(wanted), constraints, preferences)
        sizes = _Sizes(self.settings.max_mb, self._find_size)
        earlier, is_recent = self.cache.find_pins(key)
        is_usable = earlier and not sizes.list_unknown(earlier) and not sizes.find_problem(earlier)
        if is_usable and is_recent:
            return earlier, {}
        try:
            resolver = self._resolve_and_fetch(wanted, constraints, preferences, sizes)
        except IndexUnavailable:
            if is_usable:
                return earlier, {}
            raise
        if not resolver.problems:
            self.cache.add_pins(key, resolver.pins)
        return resolver.pins, resolver.problems

    def _resolve_and_fetch(
        self,
        wanted: Sequence[str],
        constraints: Sequence[str],
        preferences: Sequence[str],
        sizes: "_Sizes",
    ) -> Resolver:
        with self._open_uv() as uv:

            def find_problem(pins: Pins) -> str:
                if unknown := sizes.list_unknown(pins):
                    sizes.at_least |= uv.get_download_sizes(unknown)
                return sizes.find_problem(pins)

            # Only a download shows that a wheel is too large or broken. Then choose again.
            while True:
                resolver = Resolver(uv, constraints, preferences, find_problem)
                resolver.add(wanted)
                if all(self._try_to_fetch(uv, pin, resolver.pins, sizes) for pin in resolver.pins):
                    return resolver

    def _try_to_fetch(self, uv: Uv, pin: str, pins: Pins, sizes: "_Sizes") -> bool:
        room = sizes.max_bytes - sum(sizes.get(other) for other in pins if other != pin)
        try:
            self._fetch(uv, self.settings.index_id, pin, room)
        except _TooLarge:
            sizes.at_least[pin] = room + 1
        except UvError as error:
            sizes.broken[pin] = str(error)[:300]
        return not sizes.find_problem(pins)

    def _fetch(self, uv: Uv, index_id: str, pin: str, max_bytes: int) -> None:
        wheel = self.cache.get_wheel(uv.target, index_id, pin)
        if self.cache.find_wheel_size(wheel) is not None:
            return

        def check_size(directory: Path) -> None:
            if measure(directory) > max_bytes:
                raise _TooLarge

        self.announce(pin)
        unpack = partial(uv.install, pin, check_size=check_size)
        self.cache.add_wheel(wheel, unpack, self.sandbox, self.check_stop)

    def _find_size(self, pin: str) -> int | None:
        wheel = self.cache.get_wheel(find_target(self.sandbox), self.settings.index_id, pin)
        return self.cache.find_wheel_size(wheel)

    @contextmanager
    def _open_uv(self) -> Iterator[Uv]:
        program, target = find_uv(self.cache.directory, self.index), find_target(self.sandbox)
        with self.use_index(), self.cache.make_scratch() as scratch:
            limits = self.settings.seconds, self.connections
            yield Uv(program, target, self.index, Path(scratch), *limits, self.check_stop)


class _Sizes:
    """What is known so far about the wheels of one installation."""

    def __init__(self, max_mb: int, find_cached_size: Callable[[str], int | None]) -> None:
        self.max_bytes = max_mb * MIB
        self._find_cached_size = find_cached_size
        self.at_least: dict[str, int] = {}
        self.broken: dict[str, str] = {}

    def get(self, pin: str) -> int:
        return self._find_cached_size(pin) or self.at_least.get(pin, 0)

    def list_unknown(self, pins: Pins) -> list[str]:
        return [p for p in pins if p not in self.at_least and self._find_cached_size(p) is None]

    def find_problem(self, pins: Pins) -> str:
        if broken := next((pin for pin in pins if pin in self.broken), None):
            return f"the wheel of {broken} cannot be unpacked ({self.broken[broken]})"
        if sum(map(self.get, pins)) > self.max_bytes:
            return (
                f"the bot's packages would take more than the {self.max_bytes // MIB} MiB allowed"
            )
        return ""


def _format(requirement: Requirement) -> str:
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    return f"{requirement.name}{extras}{requirement.specifier}"

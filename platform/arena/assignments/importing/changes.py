"""Works out which people of a list are already on the roster, and what changes for them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from arena.assignments.importing.people import Row
from arena.assignments.models import Details, RosterMember

LABELS = {"name": "name", "email": "e-mail address", "student_number": "student number"}


@dataclass(frozen=True)
class Change:
    """What one row does. `member` is None for a new person."""

    row: Row
    details: Details
    member: RosterMember | None

    @property
    def action(self) -> str:
        if self.member is None:
            return "add"
        return "keep" if self.details == self.member.details else "update"

    @property
    def replaced(self) -> list[str]:
        """Describe the values on the roster that would be overwritten."""
        if self.member is None:
            return []
        old, new = self.member.details, self.details
        pairs = [(label, getattr(old, key), getattr(new, key)) for key, label in LABELS.items()]
        pairs += [(heading, value, new.columns[heading]) for heading, value in old.columns.items()]
        return [f"The {label} was {was}." for label, was, now in pairs if was and was != now]


@dataclass(frozen=True)
class ImportPlan:
    changes: list[Change]
    left_out: list[Row]
    # The people on the roster who are not in the list.
    absent: list[RosterMember]

    def count(self, action: str) -> int:
        return sum(change.action == action for change in self.changes)

    @property
    def counts(self) -> dict[str, int]:
        return {action: self.count(action) for action in ("add", "update", "keep")}

    @property
    def problem_count(self) -> int:
        return sum(row.is_problem for row in self.left_out)


def get_number_key(details: Details) -> str:
    """Ignore what a spreadsheet does to a number: it drops leading zeros, and groups digits."""
    key = re.sub(r"[\s,.']", "", details.student_number).casefold()
    return key.lstrip("0") or key


def get_email_key(details: Details) -> str:
    return details.email.casefold()


def get_name_key(details: Details) -> str:
    """Give "Lovelace, Ada" and "Ada Lovelace" the same key."""
    return " ".join(sorted(re.findall(r"[^\s,]+", details.name.casefold())))


UNIQUE_KEYS = {"student_number": get_number_key, "email": get_email_key}


def plan_import(rows: list[Row], members: Sequence[RosterMember]) -> ImportPlan:
    """Match by student number or e-mail address, and then the remaining rows by name."""
    _leave_out_repeats(rows)
    matches = _match_by_unique_keys(rows, members)
    _match_by_name(rows, members, matches)
    changes = []
    for row in rows:
        if row.details:
            member = matches.get(row.number)
            details = _merge(member.details, row.details) if member else row.details
            changes.append(Change(row, details, member))
    matched = set(matches.values())
    absent = [member for member in members if member not in matched]
    return ImportPlan(changes, [row for row in rows if not row.details], absent)


def _leave_out(row: Row, note: str, is_problem: bool = True) -> None:
    row.details, row.note, row.is_problem = None, note, is_problem


def _leave_out_repeats(rows: list[Row]) -> None:
    """Leave out a person's second row. Course systems write one for each section or group."""
    first_rows: dict[tuple[str, str], tuple[int, Details]] = {}
    for row in rows:
        if not (details := row.details):
            continue
        keys = [(LABELS[name], key) for name, get in UNIQUE_KEYS.items() if (key := get(details))]
        keys = keys or [("name", repr(details))]
        repeated = next((key for key in keys if key in first_rows), None)
        if repeated is None:
            first_rows |= dict.fromkeys(keys, (row.number, details))
            continue
        number, first = first_rows[repeated]
        if repeated[0] == "name":
            _leave_out(row, f"It repeats row {number}. If these are two people, add their numbers.")
        elif _agree(first, details, get_name_key, get_number_key):
            _leave_out(row, f"It repeats row {number}.", is_problem=False)
        else:
            _leave_out(row, f"Someone else, in row {number}, has the same {repeated[0]}.")


def _match_by_unique_keys(
    rows: list[Row], members: Sequence[RosterMember]
) -> dict[int, RosterMember]:
    indexes = [(get, {get(m.details): m for m in members}) for get in UNIQUE_KEYS.values()]
    matches: dict[int, RosterMember] = {}
    for row in rows:
        if not (details := row.details):
            continue
        found = [index[key] for get, index in indexes if (key := get(details)) and key in index]
        if not found:
            continue
        member = found[0]
        if member != found[-1]:
            _leave_out(row, f"Its number is that of {member}, but its address that of {found[-1]}.")
        elif member in matches.values():
            _leave_out(row, f"An earlier row is also {member}.")
        elif member.user_id and len(found) == 1 and _is_someone_else(member.details, details):
            # Otherwise one student's work would be marked under another's name.
            _leave_out(row, f"Its number or address is that of {member}, who has already joined.")
        else:
            matches[row.number] = member
    return matches


def _match_by_name(
    rows: list[Row], members: Sequence[RosterMember], matches: dict[int, RosterMember]
) -> None:
    members_by_name, rows_by_name = defaultdict(list), defaultdict(list)
    matched = set(matches.values())
    for member in members:
        if member.name and member not in matched:
            members_by_name[get_name_key(member.details)].append(member)
    for row in rows:
        if row.details and row.number not in matches:
            rows_by_name[get_name_key(row.details)].append((row, row.details))
    for name, namesakes in rows_by_name.items():
        for row, details in namesakes:
            free = members_by_name[name]
            # With the same number or none, a new address is the same person's.
            fitting = [m for m in free if _agree(m.details, details, get_number_key)]
            if len(fitting) > 1 or len(namesakes) > 1:
                fitting = [m for m in fitting if _agree(m.details, details, get_email_key)]
                fitting = [m for m in fitting if m.details.columns == details.columns] or fitting
            if len(fitting) > 1:
                _leave_out(row, "Several people on the roster have this name. Edit them there.")
            elif fitting:
                matches[row.number] = fitting[0]
                free.remove(fitting[0])
            elif free:
                row.note += " The roster has someone else with this name."


def _agree(one: Details, other: Details, *getters: Callable[[Details], str]) -> bool:
    """Whether these values are the same wherever both people have one."""
    return all(get(one) == get(other) or not (get(one) and get(other)) for get in getters)


def _is_someone_else(old: Details, new: Details) -> bool:
    old_words, new_words = (set(get_name_key(each).split()) for each in (old, new))
    return bool(old_words and new_words) and not old_words & new_words


def _merge(old: Details, new: Details) -> Details:
    """Take the list's values, but lose nothing that the list lacks."""
    has_lost_zeros = old.student_number.lstrip("0") == new.student_number
    return replace(
        old,
        name=new.name or old.name,
        email=new.email or old.email,
        student_number=old.student_number
        if has_lost_zeros
        else new.student_number or old.student_number,
        columns=old.columns | {h: v for h, v in new.columns.items() if v or h not in old.columns},
    )

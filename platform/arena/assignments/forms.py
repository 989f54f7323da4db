import base64
from typing import Any

from django import forms

from arena.assignments.importing import cells, columns
from arena.assignments.importing.cells import Sheet, clean_cell, read_sheet
from arena.assignments.importing.columns import Role
from arena.assignments.importing.people import Layout, get_layout
from arena.assignments.models import MAX_NUMBER_LENGTH, MAX_TEXT_LENGTH, Details, RosterMember
from arena.common.stale_forms import StaleFormMixin

SEPARATOR_CHOICES = [
    *((name, name.capitalize()) for name in cells.SEPARATORS),
    (cells.NO_SEPARATOR, "None: each line is a person"),
]
EXAMPLES_PER_COLUMN = 3
UNFOLDED_COLUMNS = 8


class ListForm(forms.Form):
    file = forms.FileField(
        label="A file",
        required=False,
        help_text="CSV or .xlsx, as your course system or spreadsheet exports it, of up to "
        f"{cells.MAX_BYTES >> 20} MiB.",
    )
    text = forms.CharField(
        label="Or paste the list",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 8, "spellcheck": "false"}),
        help_text="Cells from a spreadsheet, the recipients of an e-mail, or one person on each "
        "line, such as: Ada Lovelace ada@example.org 100234",
    )

    def get_list(self) -> bytes:
        return cells.get_list_bytes(self.cleaned_data["file"], self.cleaned_data["text"])


class PreviewForm(forms.Form):
    """Carries the list from one preview to the next, so that nothing is stored before the import.

    Each choice is guessed again when one that it depends on has changed. `shown_for` holds the
    choices of the previous preview, to tell which did.
    """

    content = forms.CharField(widget=forms.HiddenInput)
    shown_for = forms.CharField(widget=forms.HiddenInput, required=False)
    encoding = forms.ChoiceField(choices=cells.ENCODINGS, required=False)
    separator = forms.ChoiceField(choices=SEPARATOR_CHOICES, required=False)
    header_row = forms.IntegerField(label="Headings", min_value=0, required=False)
    remove_absent = forms.BooleanField(required=False)

    def clean_content(self) -> bytes:
        try:
            return base64.urlsafe_b64decode(self.cleaned_data["content"])
        except ValueError:
            raise forms.ValidationError(
                "The list was damaged on its way. Choose it again."
            ) from None

    def read(self) -> tuple[Sheet, Layout]:
        data = self.cleaned_data
        sheet = read_sheet(data["content"], data["encoding"], data["separator"])
        shown_for = data["shown_for"].split("/")
        if shown_for[0] != _describe_sheet(sheet):
            return sheet, get_layout(sheet)
        chosen = [self.data.get(f"column_{index}") for index in range(sheet.width)]
        is_same = shown_for[-1] == str(data["header_row"]) and set(chosen) <= set(Role.values)
        roles = [Role(str(each)) for each in chosen] if is_same else None
        return sheet, get_layout(sheet, data["header_row"], roles)

    @classmethod
    def for_list(
        cls, content: bytes, sheet: Sheet, layout: Layout, remove_absent: bool = False
    ) -> "PreviewForm":
        """Return an unbound form that shows how the list was read."""
        form = cls(
            initial={
                "content": base64.urlsafe_b64encode(content).decode(),
                "shown_for": f"{_describe_sheet(sheet)}/{layout.header_row}",
                "encoding": sheet.encoding,
                "separator": sheet.separator,
                "header_row": layout.header_row,
                "remove_absent": remove_absent,
            }
        )
        top_rows = enumerate(sheet.rows[: columns.MAX_HEADER_ROW], 1)
        rows = [
            (n, f"Row {n}: {', '.join(filter(None, row))[:40]}") for n, row in top_rows if any(row)
        ]
        form.fields["header_row"].widget = forms.Select(choices=[(0, "None"), *rows])
        for index, (heading, role) in enumerate(zip(layout.headings, layout.roles, strict=True)):
            values = [row[index][:40] for row in sheet.rows[layout.header_row :] if row[index]]
            form.fields[f"column_{index}"] = forms.ChoiceField(
                label=heading,
                choices=Role.choices,
                initial=role,
                help_text=" · ".join(values[:EXAMPLES_PER_COLUMN]) or "Empty",
            )
        return form

    def get_column_fields(self) -> dict[str, list[forms.BoundField]]:
        """Fold away the later columns that are left out, of which a gradebook has hundreds."""
        fields = [field for field in self if field.name.startswith("column_")]
        folded = [field for field in fields[UNFOLDED_COLUMNS:] if field.initial == Role.SKIP]
        return {"shown": [field for field in fields if field not in folded], "folded": folded}


def _describe_sheet(sheet: Sheet) -> str:
    return f"{sheet.separator}-{sheet.width}"


class MemberForm(StaleFormMixin, forms.Form):
    name = forms.CharField(max_length=MAX_TEXT_LENGTH, required=False)
    email = forms.EmailField(label="E-mail address", max_length=MAX_TEXT_LENGTH, required=False)
    student_number = forms.CharField(max_length=MAX_NUMBER_LENGTH, required=False)
    username = forms.CharField(
        label="Account",
        max_length=150,
        required=False,
        widget=forms.TextInput({"list": "accounts", "autocomplete": "off"}),
        help_text="The personal link fills this in. If this person entered without using it, give "
        "their username.",
    )

    def __init__(self, data: Any, member: RosterMember) -> None:
        details = member.details
        self._headings = {f"column_{i}": heading for i, heading in enumerate(details.columns)}
        initial = {
            "name": details.name,
            "email": details.email,
            "student_number": details.student_number,
            "username": member.user.username if member.user else "",
            **{name: details.columns[heading] for name, heading in self._headings.items()},
        }
        super().__init__(data, initial=initial, shown=list(details.columns))
        for name, heading in self._headings.items():
            self.fields[name] = forms.CharField(
                label=heading, max_length=MAX_TEXT_LENGTH, required=False
            )

    def get_details(self) -> Details:
        data = {name: clean_cell(value) for name, value in self.cleaned_data.items()}
        kept = {heading: data[name] for name, heading in self._headings.items()}
        return Details(data["name"], data["email"], data["student_number"], kept)

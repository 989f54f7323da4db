"""Importing a class list: choosing it, correcting how it was read, and confirming."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from arena.accounts.access import get_signed_in_user
from arena.assignments.forms import ListForm, PreviewForm
from arena.assignments.importing.cells import Sheet, read_sheet
from arena.assignments.importing.changes import ImportPlan
from arena.assignments.importing.people import Layout, get_layout, read_people
from arena.assignments.services import roster
from arena.common.exceptions import UserError, show_errors_on
from arena.common.stale_forms import require_fresh
from arena.tournaments.models import Tournament
from arena.tournaments.views.shortcuts import get_managed_tournament

CHANGED_MESSAGE = (
    "Nothing was imported, because the roster or your choices changed after the preview was made. "
    "Check this new preview, and import again."
)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def import_roster(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = get_managed_tournament(request, slug)
    if "content" in request.POST:
        return _continue_preview(request, tournament)
    form = ListForm(request.POST, request.FILES) if request.method == "POST" else ListForm()
    if form.is_valid():
        with show_errors_on(form):
            content = form.get_list()
            sheet = read_sheet(content)
            return _render_preview(request, tournament, content, sheet, get_layout(sheet))
    return render(request, "assignments/import.html", {"tournament": tournament, "form": form})


def _continue_preview(request: HttpRequest, tournament: Tournament) -> HttpResponse:
    form = PreviewForm(request.POST)
    if not form.is_valid():
        raise UserError("The list was damaged on its way to the arena. Choose it again.")
    content = form.cleaned_data["content"]
    try:
        sheet, layout = form.read()
    except UserError as error:
        sheet = read_sheet(content)
        return _render_preview(
            request, tournament, content, sheet, get_layout(sheet), error.message
        )
    if "import" not in request.POST:
        return _render_preview(request, tournament, content, sheet, layout)
    try:
        _import(request, tournament, sheet, layout, form.cleaned_data["remove_absent"])
    except UserError as error:
        return _render_preview(request, tournament, content, sheet, layout, error.message)
    return redirect("assignments:roster", tournament.slug)


def _import(
    request: HttpRequest, tournament: Tournament, sheet: Sheet, layout: Layout, remove_absent: bool
) -> None:
    def confirm(plan: ImportPlan) -> None:
        require_fresh(request, _summarise(plan), message=CHANGED_MESSAGE)

    user, rows = get_signed_in_user(request), read_people(sheet, layout)
    plan = roster.import_people(tournament, user, rows, remove_absent, confirm)
    counts = {
        "added": plan.count("add"),
        "updated": plan.count("update"),
        "unchanged": plan.count("keep"),
        "removed": len(plan.absent) if remove_absent else 0,
        "left out because of a problem": plan.problem_count,
    }
    summary = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
    messages.success(request, f"The list has been imported: {summary}.")


def _summarise(plan: ImportPlan) -> list[object]:
    """Return what the organiser agrees to, for `shown_input`."""
    changes = [(each.details, each.member and each.member.details) for each in plan.changes]
    return [changes, [member.pk for member in plan.absent]]


def _render_preview(
    request: HttpRequest,
    tournament: Tournament,
    content: bytes,
    sheet: Sheet,
    layout: Layout,
    error: str = "",
) -> HttpResponse:
    form = PreviewForm.for_list(content, sheet, layout, "remove_absent" in request.POST)
    context = {"tournament": tournament, "form": form, "sheet": sheet, "error": error}
    try:
        plan = roster.preview_import(tournament, read_people(sheet, layout))
        context |= {"plan": plan, "summary": _summarise(plan)}
    except UserError as layout_error:
        context["error"] = layout_error.message
    return render(request, "assignments/preview.html", context)

"""The organisers' pages for what was handed in, and its downloads."""

from collections import defaultdict

from django.contrib.auth.decorators import login_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from arena.accounts.access import get_signed_in_user
from arena.assignments.presentation import marks, sources
from arena.assignments.presentation.submission_rows import list_submission_rows
from arena.assignments.services.collection import get_check, require_collecting
from arena.tournaments.views.shortcuts import get_managed_tournament


@login_required
@require_safe
@never_cache
def submission_list(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = get_managed_tournament(request, slug)
    rows = list_submission_rows(tournament, get_signed_in_user(request))
    by_entry = {row.submission.entry: row for row in rows if row.submission.entry}
    cards = [row.card for row in by_entry.values() if row.card and not row.practice]
    only_identical = request.GET.get("show") == "identical"
    context = {
        "tournament": tournament,
        "rows": [row for row in rows if row.identical_to or not only_identical],
        "only_identical": only_identical,
        "entry_count": len(by_entry),
        "missing_count": sum(row.submission.entry is None for row in rows),
        "identical_count": sum(bool(row.identical_to) for row in by_entry.values()),
        "marked_count": len(cards),
        "passed_count": sum(bool(card.passed) for card in cards),
    }
    return render(request, "assignments/submissions.html", context)


@login_required
@require_safe
@never_cache
def submission_detail(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    tournament = get_managed_tournament(request, slug)
    require_collecting(tournament)
    rows_by_bot = defaultdict(list)
    for row in list_submission_rows(tournament, get_signed_in_user(request)):
        if entry := row.submission.entry:
            rows_by_bot[entry.bot.name].append(row)
    if name not in rows_by_bot:
        raise Http404("Nobody has handed in a bot with this name.")
    names, rows = list(rows_by_bot), rows_by_bot[name]
    position = names.index(name)
    context: dict[str, object] = {
        "tournament": tournament,
        "owners": [row.submission for row in rows],
        "row": rows[0],
        "submission": rows[0].submission,
        "previous": names[position - 1] if position else "",
        "next": names[position + 1] if position + 1 < len(names) else "",
    }
    if version := rows[0].submission.version:
        files, file_count = sources.list_files(version)
        context |= {
            "version": version,
            "files": files,
            "hidden_file_count": file_count - len(files),
            "check": get_check(tournament, version),
        }
    return render(request, "assignments/submission.html", context)


@login_required
@require_safe
@never_cache
def sources_zip(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    tournament = get_managed_tournament(request, slug)
    return sources.serve_sources(tournament, flat=request.GET.get("flat") == "true")


@login_required
@require_safe
@never_cache
def marks_csv(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    return marks.serve_csv(get_managed_tournament(request, slug))


@login_required
@require_safe
@never_cache
def marks_workbook(request: HttpRequest, slug: str) -> FileResponse:
    return marks.serve_workbook(get_managed_tournament(request, slug))

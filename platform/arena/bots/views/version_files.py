"""The buttons that delete the files of old versions."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from arena.bots import file_deletion
from arena.bots.access import get_owned_bot, get_version_or_404
from spades.wording import pluralise


@login_required
@require_POST
def delete_files(request: HttpRequest, name: str, number: int) -> HttpResponse:
    file_deletion.delete_files(get_version_or_404(get_owned_bot(request, name), number))
    messages.success(request, f"The files of version {number} have been deleted.")
    return redirect("bots:version", name, number)


@login_required
@require_POST
def delete_earlier_files(request: HttpRequest, name: str, number: int) -> HttpResponse:
    deleted, kept = file_deletion.delete_files_before(get_owned_bot(request, name), number)
    if deleted:
        messages.success(
            request, f"The files of {pluralise(deleted, 'version')} have been deleted."
        )
    if kept:
        messages.info(
            request,
            f"These versions are in use, and keep their files: {', '.join(map(str, kept))}. "
            "Each version's page says why.",
        )
    return redirect("bots:versions", name)

"""The personal links, in the forms in which an organiser hands them out."""

from urllib.parse import quote, urlencode

from django.http import StreamingHttpResponse

from arena.assignments.models import RosterMember
from arena.assignments.presentation.marks import PERSON_HEADER
from arena.assignments.services.links import get_link_path
from arena.common.csv_export import csv_response
from arena.tournaments.models import Tournament


def serve_links_csv(tournament: Tournament, site_url: str) -> StreamingHttpResponse:
    """List those who have not joined, for a mail merge. A later download serves as a reminder."""
    members = list(tournament.roster.filter(user=None))
    kept = list(dict.fromkeys(name for member in members for name in member.details.columns))
    rows = [
        [
            *(member.name, member.email, member.student_number, site_url + get_link_path(member)),
            *(member.details.columns.get(heading) for heading in kept),
        ]
        for member in members
    ]
    header = [*PERSON_HEADER, "Personal link", *kept]
    return csv_response(f"{tournament.slug}-links.csv", header, rows)


def get_mailto_url(member: RosterMember, link: str) -> str:
    name = member.tournament.name
    query = {"subject": f"Your link to {name}", "body": f"Open this link to join {name}:\r\n{link}"}
    return f"mailto:{quote(member.email, safe='@')}?{urlencode(query, quote_via=quote)}"

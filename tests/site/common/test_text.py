import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.common.csv_export import csv_response
from arena.common.formatting import format_duration, render_markdown
from arena.common.templatetags.common import percent, signed


def sheet(*rows, delimiter=","):
    body = csv_response("ø.csv", ["a", "b"], rows).getvalue()
    assert body.startswith(b"\xef\xbb\xbfa,b\r\n")
    return list(csv.reader(io.StringIO(body.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def test_a_sheet_keeps_letters_quotes_lines_and_negative_numbers():
    rows = sheet(['blåbær, "syltetøy"\nmer', -12.5], [None, "a-b"])
    assert rows[1:] == [['blåbær, "syltetøy"\nmer', "-12.5"], ["", "a-b"]]


@given(st.text(alphabet='=+-@;,"\t\r\n a1', max_size=8), st.sampled_from(",;"))
def test_no_text_becomes_a_formula_whatever_the_list_separator(text, delimiter):
    cells = [cell for row in sheet(["x", text], delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_a_long_sheet_streams_whole():
    assert len(sheet(*[["x" * 100, number] for number in range(2000)])) == 2001


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<a href=x onclick=y>z</a>",
        "[x](javascript:alert(1))",
        "[x](JaVa&#83;cript:alert(1))",
        "[x](data:text/html,hello)",
        "<javascript:alert(1)>",
        "[x](http://[)",
    ],
)
def test_markdown_gives_no_script_and_no_link_that_runs(text):
    html = render_markdown(text)
    assert "<script" not in html
    assert "<a" not in html or 'href="http' in html


def test_markdown_fits_into_a_page():
    html = render_markdown("# Cup\n![p](/p.png) [rules](/rules/)\n\n| a |\n|--:|\n| 1 |")
    assert "<h2>Cup</h2>" in html
    assert '<a href="/rules/" rel="nofollow ugc noopener">rules</a>' in html
    assert '<td class="num">1</td>' in html
    assert "<img" not in html
    assert "style" not in html


def test_quantities_read_as_people_say_them():
    said = [format_duration(seconds) for seconds in (0.2, 45, 60, 100, 600, 3600, 5400, 3 * 86400)]
    assert said == [
        *["1 second", "45 seconds", "1 minute", "100 seconds", "10 minutes"],
        *["1 hour", "90 minutes", "3 days"],
    ]
    assert [signed(12), signed(-1.26, 1), signed(-0.2), signed(None)] == ["+12", "−1.3", "0", "–"]
    assert [percent(0.615, 1), percent(None)] == ["61.5%", "–"]

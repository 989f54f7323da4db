import pytest

from arena.common.formatting import format_duration, render_markdown
from arena.common.templatetags.common import percent, signed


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
def test_markdown_renders_no_script_and_no_script_link(text):
    html = render_markdown(text)
    assert "<script" not in html
    assert "<a" not in html or 'href="http' in html


def test_markdown_demotes_headings_and_drops_images_and_styles():
    html = render_markdown("# Cup\n![p](/p.png) [rules](/rules/)\n\n| a |\n|--:|\n| 1 |")
    assert "<h2>Cup</h2>" in html
    assert '<a href="/rules/" rel="nofollow ugc noopener">rules</a>' in html
    assert '<td class="num">1</td>' in html
    assert "<img" not in html
    assert "style" not in html


def test_durations_and_numbers_are_formatted_for_reading():
    durations = [
        format_duration(seconds) for seconds in (0.2, 45, 60, 100, 600, 3600, 5400, 3 * 86400)
    ]
    assert durations == [
        *["1 second", "45 seconds", "1 minute", "100 seconds", "10 minutes"],
        *["1 hour", "90 minutes", "3 days"],
    ]
    assert [signed(12), signed(-1.26, 1), signed(-0.2), signed(None)] == ["+12", "−1.3", "0", "–"]
    assert [percent(0.615, 1), percent(None)] == ["61.5%", "–"]

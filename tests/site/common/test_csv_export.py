import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from arena.common.csv_export import csv_response


def export_and_parse(*rows, delimiter=","):
    body = csv_response("ø.csv", ["a", "b"], rows).getvalue()
    assert body.startswith(b"\xef\xbb\xbfa,b\r\n")
    return list(csv.reader(io.StringIO(body.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def test_csv_keeps_non_ascii_letters_quotes_newlines_and_negative_numbers():
    rows = export_and_parse(['blåbær, "syltetøy"\nmer', -12.5], [None, "a-b"])
    assert rows[1:] == [['blåbær, "syltetøy"\nmer', "-12.5"], ["", "a-b"]]


@given(st.text(alphabet='=+-@;,"\t\r\n a1', max_size=8), st.sampled_from(",;"))
def test_no_text_becomes_a_formula_whatever_the_list_separator(text, delimiter):
    cells = [cell for row in export_and_parse(["x", text], delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_a_long_csv_is_streamed_completely():
    assert len(export_and_parse(*[["x" * 100, number] for number in range(2000)])) == 2001

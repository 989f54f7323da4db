"""Class lists as course systems export them and as people type them."""

import csv
import io
import random
import zipfile

import openpyxl
import pytest

from arena.assignments.importing import cells
from arena.common.exceptions import UserError
from tests.site.assignments.helpers import read_rows

ADA = ("Ada Lovelace", "ada@example.org", "00101")
BJORN = ("Bjørn Åsheim", "bjorn@example.org", "00102")
PLAIN = "Name,Email,Student ID\n" + "".join(f"{','.join(each)}\n" for each in (ADA, BJORN))

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (4711),Current Score,Final Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,(read only),(read only)
"Lovelace, Ada",9001,00101,ada@example.org,CS 101,9.00,90.00,90.00
"Åsheim, Bjørn",9002,00102,bjorn@example.org,CS 101,,,0.00
"Student, Test",9999,,0a1b2c3d4e5f,CS 101,,,0.00
"""
MOODLE = """\
"First name","Last name","ID number",Institution,Department,"Email address","Quiz: One (Real)",\
"Course total (Real)","Last downloaded from this course"
Ada,Lovelace,00101,,,ada@example.org,-,-,1767225600
Bjørn,Åsheim,00102,,,bjorn@example.org,7.00,7.00,1767225600
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Sum [Total Pts: 10 Score] |12"
"Lovelace"\t"Ada"\t"alove"\t""\t"2026-09-01 10:00:00"\t""
"Åsheim"\t"Bjørn"\t"basheim"\t""\t""\t"4.00"
"Smith_PreviewUser"\t"Kim"\t"ksmith_previewuser"\t""\t""\t""
"""


def read(content, **options):
    details = [row.details for row in read_rows(content, **options) if row.details]
    return [(each.name, each.email, each.student_number) for each in details]


def make_workbook(*rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for cell in workbook.active["C"]:
        cell.number_format = "00000"
    workbook.save(file := io.BytesIO())
    return file.getvalue()


SAME_LISTS = {
    "plain": PLAIN,
    "Excel, with a BOM": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel, in Norway": PLAIN.replace(",", ";").encode("cp1252"),
    "Excel's Unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "a sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "old Mac line endings": PLAIN.replace("\n", "\r"),
    "titles and blank rows": "CS 101,,\nAutumn 2026\n,,\n" + PLAIN.replace("\n", "\n,,\n\n"),
    "a footer": PLAIN + "Total,,2\nExported on 2026-09-01,,\n",
    "repeated headings": PLAIN + "Name,Email,Student ID\n",
    "empty columns": "".join(f",{line},,\n" for line in PLAIN.splitlines()),
    "spaces": PLAIN.replace(",", "\xa0, ").replace("Ada L", "\u200bAda  L"),
    "numbers marked as text": PLAIN.replace("00101", '"=""00101"""').replace("00102", "'00102"),
    "unknown headings": PLAIN.replace("Name,Email,Student ID", "Jina,Barua pepe,Nambari"),
    "no headings": PLAIN.partition("\n")[2],
    "Markdown": "|Name|Email|ID|\n|---|---|---|\n" + f"|{'|'.join(ADA)}|\n|{'|'.join(BJORN)}|",
    "Moodle": MOODLE,
    "German": "Name;Vorname;Matrikelnr.;E-Mail-Adresse\nLovelace;Ada;00101;ada@example.org\n"
    "Åsheim;Bjørn;00102;bjorn@example.org",
    "Google Forms": "Timestamp,Email Address,What is your name?,Your number\n"
    "9/1/2026 10:00:00,ada@example.org,Ada Lovelace,00101\n"
    "9/1/2026 10:05:00,bjorn@example.org,Bjørn Åsheim,00102",
    "pasted cells": "1\tAda\tLovelace\t00101\tada@example.org\n"
    "2\tBjørn\tÅsheim\t00102\tbjorn@example.org",
    "typed": "1. Ada Lovelace ada@example.org 00101\n2. 00102 Bjørn Åsheim <bjorn@example.org>",
    "a workbook": make_workbook(
        ["CS 101"], [], ["Name", "Email", "ID"], [*ADA[:2], 101], [*BJORN[:2], 102.0]
    ),
}


@pytest.mark.parametrize("name", SAME_LISTS)
def test_a_list_gives_the_same_people_however_it_was_saved(name):
    assert read(SAME_LISTS[name]) == [ADA, BJORN]


def test_canvas_has_rows_that_are_not_people_and_columns_that_its_import_needs():
    assert read(CANVAS) == [("Lovelace, Ada", *ADA[1:]), ("Åsheim, Bjørn", *BJORN[1:])]
    rows = read_rows(CANVAS)
    assert [row.number for row in rows if not row.details] == [2, 3, 6]
    assert not any(row.is_problem for row in rows)
    assert rows[2].details.columns == {"ID": "9001", "Section": "CS 101"}


def test_blackboard_has_only_usernames_to_tell_people_apart():
    assert read(BLACKBOARD.encode("utf-16")) == [
        ("Ada Lovelace", "", "alove"),
        ("Bjørn Åsheim", "", "basheim"),
    ]


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Ada Lovelace\nBjørn Åsheim", [("Ada Lovelace", "", ""), ("Bjørn Åsheim", "", "")]),
        ("Ada Lovelace, ada@example.org", [(*ADA[:2], "")]),
        ("ada@example.org, bjorn@example.org", [("", ADA[1], ""), ("", BJORN[1], "")]),
        ("Email\nada@example.org\nbjorn@example.org", [("", ADA[1], ""), ("", BJORN[1], "")]),
        (
            'Lovelace, Ada <ada@example.org>; "Bjørn Åsheim" <bjorn@example.org>',
            [("Lovelace, Ada", ADA[1], ""), (*BJORN[:2], "")],
        ),
        (
            "Lovelace, Ada\t00101\nWei, Chen\t00103",
            [("Lovelace, Ada", "", "00101"), ("Wei, Chen", "", "00103")],
        ),
        ("Name\nLovelace, Ada\nWei, Chen", [("Lovelace, Ada", "", ""), ("Wei, Chen", "", "")]),
        ("Name,Email\nAda Lovelace,Ada <ada@example.org>", [(*ADA[:2], "")]),
        ("00101\n00102", [("", "", "00101"), ("", "", "00102")]),
    ],
)
def test_a_pasted_list_need_not_be_a_table(text, people):
    assert read(text) == people


@pytest.mark.parametrize("number", ["100 101", '"100,101"', "100.101", "100101.0", "１００１０１"])
def test_a_number_loses_the_formatting_of_an_amount(number):
    assert read(f"Name,ID\nAda,{number}") == [("Ada", "", "100101")]


def test_valid_utf_8_is_never_taken_for_another_encoding():
    assert read(CANVAS.replace("Åsheim, Bjørn", "Bâvî-Feçbägâ, Zoë"))[1][0] == "Bâvî-Feçbägâ, Zoë"


def test_a_guessed_encoding_is_announced_and_can_be_corrected():
    content = "Name,ID\nPaweł Wiśniewski,101\n".encode("cp1250")
    assert "was read as Western European" in cells.read_sheet(content).notes[0]
    assert read(content, encoding="cp1250") == [("Paweł Wiśniewski", "", "101")]
    assert cells.read_sheet(PLAIN.encode()).notes == ()


@pytest.mark.parametrize(
    ("line", "note", "is_imported"),
    [
        ("Chen Wei,chen@example.org,2.02601E+11", "has rounded the student number", False),
        ("Chen Wei,chen@example.org,#REF!", "error #REF!", False),
        ("chen@example.org,Chen Wei,103", "in another column", False),
        (f"{'x' * 255},,103", "may have 254 characters", False),
        ("Wei, Chen,,103", "more cells than there are headings", False),
        ("Chen Wei,chen at example.org,103", "is not an e-mail address", True),
    ],
)
def test_a_doubtful_row_says_what_is_wrong(line, note, is_imported):
    row = read_rows(PLAIN + line)[-1]
    assert note in row.note
    assert (bool(row.details), row.is_problem) == (is_imported, not is_imported)


def make_zip(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n,,\n", "is empty"),
        ("a\n" * 2001, "more than 2,000 rows"),
        ("a" * (cells.MAX_BYTES + 1), "larger than 1 MiB"),
        (PLAIN.replace("Ada L", '"Ada L'), "Row 2 has a quotation mark"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "Save the list as CSV"),
        (make_zip("content.xml", "<office/>"), "Save the list as CSV"),
        (make_zip("sheet.xml", bytes(21 << 20)), "workbook is too large"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_list_that_cannot_be_read_is_refused_with_the_cause(content, message):
    with pytest.raises(UserError, match=message):
        read(content)


@pytest.mark.parametrize("seed", range(20))
def test_any_order_of_columns_in_any_dialect_is_read_back(seed):
    rng = random.Random(seed)
    words = ["Ada", "O'Neil", "Müller,", "王", "de la Cruz", '"Bo"', "Jr.", "Ann-Marie", "Иван"]
    people = [
        (" ".join(rng.sample(words, 2)), f"s{n}@example.org", str(rng.randrange(10**9)).zfill(6))
        for n in range(rng.randint(1, 30))
    ]
    order, text = rng.sample(range(3), 3), io.StringIO()
    quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    writer = csv.writer(text, delimiter=rng.choice(",;\t|"), quoting=quoting)
    writer.writerows([row[i] for i in order] for row in [("Name", "E-mail", "ID"), *people])
    assert read(text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))) == people

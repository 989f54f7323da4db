"""Importing a roster through its preview, importing it again, and editing it."""

import random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from arena.accounts.deletion import delete_account
from arena.assignments.models import RosterMember
from arena.assignments.services.links import get_code
from arena.common.exceptions import UserError
from tests.site.assignments.helpers import API, CLASS_LIST, PAGE, get_people, import_list, join
from tests.site.html_forms import find_form
from tests.site.tournaments.helpers import get_audit_log, get_user

ADA = ("Ada Lovelace", "ada@example.org", "00101")
IMPORT = {"import": ""}


def open_preview(teacher, **typed):
    return teacher.submit(teacher.open_form(PAGE + "roster/import/", "text"), **typed)


def submit_preview(teacher, preview, **changed):
    """Submit the preview as a browser would, with the options that its lists have selected."""
    form = preview.context["form"]
    selected = {name: form[name].value() for name in form.fields if name != "remove_absent"}
    return teacher.submit(find_form(preview, "content"), **(selected | changed))


def test_nothing_is_saved_until_the_preview_is_confirmed(course, teacher):
    preview = open_preview(teacher, file=SimpleUploadedFile("a.csv", CLASS_LIST.encode("cp1252")))
    assert "Bjørn Åsheim" in preview.text
    assert "was read as Western European" in preview.text
    assert get_people(course) == []
    assert submit_preview(teacher, preview, **IMPORT).status_code == 302
    assert get_people(course)[:2] == [ADA, ("Bjørn Åsheim", "bjorn@example.org", "00102")]
    assert course.roster.first().details.columns == {"Group": "A"}
    assert get_audit_log(course)[-1] == "imported a roster: 3 added, 0 updated, 0 removed"


def test_the_teacher_corrects_the_columns_the_headings_and_the_encoding(course, teacher):
    content = "Kto;Pokój;Album\nPaweł Wiśniewski;204;77\n".encode("cp1250")
    preview = open_preview(teacher, file=SimpleUploadedFile("a.csv", content))
    preview = submit_preview(teacher, preview, header_row=0)
    assert "Import 2 people" in preview.text
    preview = submit_preview(teacher, preview, header_row=1, encoding="cp1250")
    twice = submit_preview(teacher, preview, column_2="student_number")
    assert "for only one column" in twice.text
    preview = submit_preview(teacher, twice, column_1="skip")
    submit_preview(teacher, preview, **IMPORT)
    assert get_people(course) == [("Paweł Wiśniewski", "", "77")]


def test_a_gradebooks_marks_are_left_out_and_folded_away(course, teacher):
    quizzes = "".join(f",Quiz {n} ({n})" for n in range(100))
    preview = open_preview(teacher, text=f"Name,Email,ID{quizzes}\n{','.join(ADA)}{',5' * 100}")
    assert "95 more columns are left out" in preview.text
    submit_preview(teacher, submit_preview(teacher, preview, column_102="keep"), **IMPORT)
    assert course.roster.get().columns == [["Quiz 99 (99)", "5"]]


def test_only_what_the_preview_showed_is_imported(course, teacher):
    preview = open_preview(teacher, text=CLASS_LIST)
    assert (
        "Nothing was imported" in submit_preview(teacher, preview, column_1="skip", **IMPORT).text
    )
    import_list(course, "Ada King,00101")
    assert "Nothing was imported" in submit_preview(teacher, preview, **IMPORT).text
    assert get_people(course) == [("Ada King", "", "00101")]


@pytest.mark.parametrize(
    ("again", "ada"),
    [
        ("Ada Lovelace,ada@example.org,101", ADA),
        ("Ada King,00101", ("Ada King", *ADA[1:])),
        ("Ada Lovelace,ADA@example.org,00999", (ADA[0], "ADA@example.org", "00999")),
        ("Ada Lovelace,new@example.org", (ADA[0], "new@example.org", ADA[2])),
        ("Lovelace, Ada", ("Lovelace, Ada", *ADA[1:])),
        ("ada@example.org", ADA),
    ],
)
def test_importing_again_updates_the_person_and_keeps_their_link(course, again, ada):
    import_list(course)
    user, code = join(course, "ada"), get_code(course.roster.first())
    import_list(course, again)
    member = course.roster.first()
    assert (get_people(course)[0], course.roster.count()) == (ada, 3)
    assert (member.user, get_code(member), member.details.columns) == (user, code, {"Group": "A"})


@pytest.mark.parametrize(
    ("again", "note"),
    [
        ("Ada Lovelace,bjorn@example.org,00101", "but its address that of Bjørn Åsheim"),
        ("Eve Other,eve@example.org,00101", "who has already joined"),
        ("Eve Other,eve@example.org,00200", "in row 1, has the same student number"),
        ("Eve Other,dan@example.org,00201", "in row 1, has the same e-mail address"),
    ],
)
def test_a_row_that_could_be_someone_else_is_left_out(course, again, note):
    import_list(course)
    join(course, "ada")
    before, content = get_people(course), f"Dan Ray,dan@example.org,00200\n{again}"
    with pytest.raises(UserError, match="might be removed"):
        import_list(course, content, remove_absent=True)
    (row,) = import_list(course, content).left_out
    assert note in row.note
    assert get_people(course) == [*before, ("Dan Ray", "dan@example.org", "00200")]


@pytest.mark.parametrize("seed", range(8))
def test_importing_parts_of_a_class_in_any_order_gives_each_person_once(course, seed):
    rng = random.Random(seed)
    people = [(f"Wei {rng.choice('AB')}ng", f"s{n}@example.org", f"{100 + n}") for n in range(12)]
    for part in [rng.sample(people, 6), rng.choices(people, k=9), people]:
        import_list(course, "\n".join(map(",".join, part)))
    assert sorted(get_people(course)) == sorted(people)
    for index in (1, 2):
        plan = import_list(course, "\n".join(f"{each[0]},{each[index]}" for each in people))
        assert plan.counts == {"add": 0, "update": 0, "keep": 12}


def test_people_who_left_the_list_are_removed_only_on_request(course, teacher):
    import_list(course)
    chen = join(course, "chen")
    preview = open_preview(teacher, text=",".join(ADA))
    assert "Remove the 2 people" in preview.text
    submit_preview(teacher, preview, **IMPORT)
    assert course.roster.count() == 3
    submit_preview(teacher, open_preview(teacher, text=",".join(ADA)), remove_absent="on", **IMPORT)
    assert get_people(course) == [ADA]
    assert not course.venue.watchers.contains(chen)


def test_a_person_is_edited_given_an_account_and_removed(course, teacher):
    import_list(course)
    url = f"{PAGE}roster/{course.roster.first().pk}/"
    form, user = teacher.open_form(url, "email"), get_user("countess")
    assert "Chen Wei already has this student" in teacher.submit(form, student_number="103").text
    assert "No account with this name" in teacher.submit(form, username="countess").text
    course.venue.watchers.add(user)
    teacher.submit(form, name="Ada King", username="Countess", column_0="C")
    member = course.roster.first()
    assert (member.name, member.user, member.columns) == ("Ada King", user, [["Group", "C"]])
    assert "out of date" in teacher.submit(form, name="From an old tab").text
    teacher.submit(teacher.open_form(url, url + "remove/"))
    assert course.roster.count() == 2
    assert teacher.get(url).status_code == 404


def test_the_roster_shows_who_has_not_come(course, teacher):
    import_list(course)
    join(course, "ada")
    page = teacher.get(PAGE + "roster/?show=not-joined").text
    assert ("Ada" in page, "Bjørn" in page, "Chen" in page) == (False, True, True)
    assert "2 have not joined" in teacher.get(PAGE + "manage/").text


def test_the_api_previews_imports_edits_and_removes(course, client):
    client.force_login(course.creator)
    preview = client.post(API + "roster/import/", {"text": CLASS_LIST, "preview": True}).json()
    assert preview["columns"] == ["name", "email", "student_number", "keep"]
    assert get_people(course) == []
    file = SimpleUploadedFile("a.csv", CLASS_LIST.encode())
    columns = ["name", "email", "student_number", "skip"]
    result = client.post(API + "roster/import/", {"file": file, "columns": columns}).json()
    assert [each["action"] for each in result["people"]] == ["add"] * 3
    ada = client.get(API + "roster/").json()["results"][0]
    assert (ada["student_number"], ada["columns"], ada["username"]) == ("00101", {}, None)
    url = f"{API}roster/{ada['id']}/"
    changed = client.patch(url, {"name": "Ada King"}, "application/json").json()
    assert changed == ada | {"name": "Ada King"}
    assert client.delete(url).status_code == 204
    assert course.roster.count() == 2


def test_a_roster_is_deleted_with_its_last_organiser(course):
    import_list(course)
    course.venue.organisers.add(assistant := get_user("assistant"))
    delete_account(course.creator)
    assert RosterMember.objects.count() == 3
    delete_account(assistant)
    assert RosterMember.objects.count() == 0

"""Requirements files as people have them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matches.packages.dependencies.requirements import declares_numpy, read_requirements
from tests.support import ROOT

PLAIN = "numpy==2.2.1\nscikit-learn>=1.5\n"


@pytest.fixture
def read(tmp_path):
    def read(files, entry=None, language="python"):
        for name, content in (
            files if isinstance(files, dict) else {"requirements.txt": files}
        ).items():
            path = tmp_path / "bot" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        found = read_requirements(tmp_path / "bot", language, entry)
        return list(map(str, found.wanted)), found.warnings

    return read


@pytest.mark.parametrize(
    "files",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-16"),
        PLAIN.encode("utf-8-sig"),
        "# Modèle\n\n  NumPy == 2.2.1  # arrays\nScikit_Learn\xa0>=1.5#ml",
        f"# 数値計算の表\n{PLAIN}".encode("shift_jis"),
        "numpy==2.2.1 \\\n --hash=sha256:ab \\\n --hash sha256:cd\n # via x\nscikit-learn>=1.5 \\",
        {"Requirements.txt.txt": PLAIN},
        {"requirements.txt": "-r more\\base.txt\n-e .", "more/base.txt": PLAIN + "-r base.txt"},
        {"requirements.txt": "--requirement=base.txt", "base.txt": PLAIN},
        {"requirements.txt": PLAIN, "requirements-dev.txt": "pytest", "docs/requirements.txt": "x"},
        {"pyproject.toml": '[project]\ndependencies = ["numpy==2.2.1", "scikit-learn>=1.5"]'},
        {
            "requirements.txt": "numpy==2.2.1",
            "pyproject.toml": '[project]\ndependencies = ["numpy", "scikit-learn>=1.5"]\n'
            '[project.optional-dependencies]\ntrain = ["torch"]',
        },
    ],
)
def test_every_usual_form_gives_the_same_requirements(read, files):
    assert read(files) == (PLAIN.split(), [])


def test_the_file_nearest_to_the_entry_is_read(read):
    files = {"requirements.txt": "outer", "a/requirements.txt": "inner", "b/c/bot.py": ""}
    assert read(files, "a/bot.py")[0] == ["inner"]
    assert read(files, "b/c/bot.py")[0] == ["outer"]
    assert read(files, "bot.c", "c") == ([], [])


@pytest.mark.parametrize(
    ("value", "allowed", "refused"),
    [
        ('"^1.26"', "1.99", "2.0"),
        ('"^0.4.1"', "0.4.9", "0.5"),
        ('"~1.2.3"', "1.2.9", "1.3"),
        ('"1.2.3"', "1.2.3", "1.2.4"),
        ('{ version = ">=1, <3", extras = ["fast"] }', "2", "3"),
    ],
)
def test_poetrys_ranges(tmp_path, value, allowed, refused):
    text = f'[tool.poetry.dependencies]\npython = "^3.10"\nnumpy = {value}\n'
    (tmp_path / "pyproject.toml").write_text(text + 'torch = { version = "*", optional = true }')
    [numpy] = read_requirements(tmp_path, "python").wanted
    assert allowed in numpy.specifier and refused not in numpy.specifier
    assert declares_numpy(tmp_path)


@pytest.mark.parametrize(
    ("line", "wanted", "warning"),
    [
        ("sklearn", ["scikit-learn"], "sklearn is read as scikit-learn"),
        ("sklearn==0.0.post12", ["scikit-learn"], "sklearn is read as scikit-learn"),
        ("numpy @ file:///C:/b/abs_1/work", ["numpy"], "Paths after @ are ignored"),
        ("numpy @ https://example.org/numpy.whl", [], "not from URLs"),
        ("-e git+https://me:secret@example.org/x.git#egg=x", [], "not from URLs"),
        ("--extra-index-url https://example.org/simple", [], "not from URLs"),
        ("--no-binary :all:", [], "only -r and -c"),
        ("numpy-2.2.1-py3-none-any.whl", [], "not from files"),
        ("numpy=1.26", [], "Line 2 of 'requirements.txt', 'numpy=1.26', is ignored"),
        ("pip install numpy", [], "one package per line"),
        ("-r ../outside.txt", [], "has no file '../outside.txt'"),
        ("-r " + "a" * 5000, [], "has no file"),
        ("x;" + "(" * 900, [], "is ignored"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_not_taken_as_written_gets_a_warning(read, tmp_path, line, wanted, warning):
    (tmp_path / "outside.txt").write_text("private")
    found, [only] = read(f"scipy\n{line}\n")
    assert found == ["scipy", *wanted]
    assert warning in only and "secret" not in only and len(only) < 300


def test_a_file_that_cannot_be_read_is_named_and_the_other_is_still_read(read):
    wanted, [warning] = read(
        {"requirements.txt": b"PK\3\4\0\0", "pyproject.toml": "project.dependencies = ['a']"}
    )
    assert wanted == ["a"] and "'requirements.txt' is not a text file" in warning
    wanted, [warning] = read({"requirements.txt": "b", "pyproject.toml": "[project"})
    assert wanted == ["b"] and "pyproject.toml is not valid TOML" in warning


def test_a_very_long_list_is_cut(read):
    wanted, warnings = read("a\n" * 100_000)
    assert (len(wanted), warnings) == (2000, ["Only the first 2,000 requirements are read."])


def test_spars_own_list_is_read_whole(read):
    text = (ROOT / "requirements.txt").read_text()
    wanted, warnings = read(text)
    assert (len(wanted), warnings) == (
        len([line for line in text.split("\n") if line[:1].isalpha()]),
        [],
    )


PIECES = [
    "numpy",
    "==1",
    "[a]",
    "-r ",
    "-c",
    "-e",
    "@",
    "file:///x",
    "http://x",
    "\\",
    "\n",
    ";",
    " ",
    "#",
    ".",
    "/",
    "'",
    "os_name",
    "--hash",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join))
def test_no_text_raises_and_no_url_or_option_is_passed_on(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("bot")
    (folder / "requirements.txt").write_text(text, "utf-8")
    for requirement in read_requirements(folder, "python").wanted:
        assert requirement.url is None and requirement.name[0].isalnum()


@pytest.mark.parametrize("part", ["a.", "a . ", '"a.\\"".', "'a'.\xa0"])
def test_a_long_dotted_key_is_refused_before_it_fills_the_memory(read, part):
    wanted, [warning] = read({"pyproject.toml": part * 3000 + "a = 1"})
    assert not wanted and "more than 20 parts" in warning


def test_many_versions_on_one_line_are_no_long_key(read):
    pins = [f"p{number}==1.2.3" for number in range(300)]
    assert read({"pyproject.toml": f"[project]\ndependencies = {pins}"}) == (pins, [])

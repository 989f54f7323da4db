"""The examples of docs/lab.md."""

import re
import shlex

from tests.support import ROOT, spar

GUIDE = (ROOT / "docs/lab.md").read_text()


def test_the_guides_commands_work_and_counter_passes_its_positions(tmp_path):
    (tmp_path / "positions.txt").write_text(
        "\n".join(re.findall(r"```yaml\n(.*?)```", GUIDE, re.S))
    )
    printed = ""
    for line in "".join(re.findall(r"```sh\n(.*?)```", GUIDE, re.S)).splitlines():
        arguments = shlex.split(line.replace("--boards 100", "--boards 2 --seed guide"))[1:]
        if arguments[0] in ("match", "ask", "test"):
            arguments += "--sandbox", "none"
        if arguments[0] == "review":
            arguments += "--effort", "0.01"
        result = spar(*arguments, cwd=tmp_path, input='p request["hand"]\nb choose_card\nc\nc\n')
        assert result.returncode == 0, f"{line}\n{result.stdout}{result.stderr}"
        printed += result.stdout + result.stderr
    wanted = "Fix first:", "Blunders", "It has 4 games.", "6 passed, 0 failed.", ")choose_card()"
    for text in wanted:
        assert text in printed

    starter = spar(
        "test", "mybot", "positions.txt", "--only", "king", "--sandbox", "none", cwd=tmp_path
    )
    assert "FAIL  Do not beat partner's king: chose AH, which it must avoid" in starter.stdout

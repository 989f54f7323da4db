"""What ordinary programs expect of a machine: a user name, a deep stack and their libraries."""

from pathlib import Path

from sandbox import Limits, Program
from sandbox.bubblewrap.backend import COPIES_DIR
from tests.sandbox.programs import python_program

DEEP_STACK = """
#include <string.h>
int main(void) {
    static char *volatile seen;
    char table[200 << 20];
    memset(seen = table, 1, sizeof table);
    return seen[0] - 1;
}
"""


def test_the_user_has_a_name_and_a_home_and_the_hosts_users_are_hidden(sandbox):
    code = """
        import getpass, grp, pwd
        user = pwd.getpwuid(os.getuid())
        print(getpass.getuser(), user.pw_name, user.pw_dir, grp.getgrgid(os.getgid()).gr_name)
        print([each.pw_dir for each in pwd.getpwall() if each.pw_dir.startswith("/home")])
        print(os.access("/etc/passwd", os.W_OK))
    """
    assert sandbox.run(python_program(code), Limits(), 90).log == "bot bot /tmp bot\n[]\nFalse\n"


def test_a_program_can_keep_200_mib_on_its_stack(sandbox):
    script = 'echo "$0" | gcc -x c -o /tmp/deep - && /tmp/deep'
    result = sandbox.run(Program(["sh", "-c", script, DEEP_STACK]), Limits(), 90)
    assert result.ok, result


def test_large_stacks_leave_room_for_every_thread(sandbox):
    code = """
        import threading
        barrier = threading.Barrier(61)
        for _ in range(60):
            threading.Thread(target=barrier.wait, daemon=True).start()
        barrier.wait()
    """
    result = sandbox.run(python_program(code), Limits(), 90)
    assert result.ok, result


def test_an_immutable_folder_is_read_only_and_is_not_copied(sandbox, tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    (folder / "words").write_text("shared\n")
    (folder / "words").chmod(0o644)
    folder.chmod(0o755)
    script = "cat /lib1/words; stat -c %i /lib1/words; echo more >>/lib1/words"
    program = Program(["sh", "-c", script], {"/lib1": folder}, immutable=["/lib1"])
    result = sandbox.run(program, Limits(), 90)
    assert not result.ok
    assert result.log.split()[0] == "shared"
    # A link is possible only within one file system.
    if sandbox.name == "docker" or folder.stat().st_dev == Path(COPIES_DIR).stat().st_dev:
        assert int(result.log.split()[1]) == (folder / "words").stat().st_ino

"""Says how to make a missing language available to bots."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from matches.packages import Language
from sandbox.bubblewrap.options import TOOLCHAINS_VARIABLE, is_hidden_from_bots

# A version manager such as rustup puts only a launcher on the PATH, which does not work in the
# sandbox. With these arguments, the program prints the folder of the real toolchain.
FOLDER_QUERIES = {"rustc": ["--print", "sysroot"], "go": ["env", "GOROOT"]}
NO_DOWNLOADS = {"RUSTUP_AUTO_INSTALL": "0", "GOTOOLCHAIN": "local"}
SYSTEM_PREFIXES = ("/usr/", "/bin/")


def get_install_hint(language: Language, sandbox: str) -> str:
    if sandbox == "docker":
        return f"Add {', '.join(language.programs)} to the runtime image."
    if sys.platform != "linux":
        return _get_hint_without_apt(language)
    install = f"On Debian or Ubuntu, run: sudo {language.install}" if language.install else ""
    if sandbox != "none" and (hint := _describe_hidden_toolchain(language.programs[0])):
        return f"{hint} You can also install the system package. {install}".strip()
    return install or f"Install {', '.join(language.programs)}."


def _get_hint_without_apt(language: Language) -> str:
    if language.extends == "python":
        return f"Install its library with pip, for {sys.executable}."
    if not language.extensions:
        return "It runs only on Linux. You can still upload it with `spar submit`."
    return f"Install {', '.join(language.programs)} in a folder that is on your PATH."


def _describe_hidden_toolchain(program: str) -> str:
    """Return advice if the program is installed where the sandbox cannot see it, or else ""."""
    found = shutil.which(program)
    if found is None:
        return ""
    folder = _find_toolchain_folder(program)
    if str(folder or found).startswith(SYSTEM_PREFIXES):
        return ""
    if folder is None:
        return (
            f"The sandbox cannot see {found}. Add the folder that has the real bin/{program}, and "
            f"not a version manager's launcher, to {TOOLCHAINS_VARIABLE}."
        )
    commands = []
    if is_hidden_from_bots(folder):
        copy = Path("/opt", f"spar-{program}")
        commands += [f"cp -RLT {shlex.quote(str(folder))} {copy}", f"chmod -R a+rX {copy}"]
        folder = copy
    folders = filter(None, [str(folder), os.environ.get(TOOLCHAINS_VARIABLE)])
    commands.append(f"export {TOOLCHAINS_VARIABLE}={shlex.quote(':'.join(folders))}")
    return f"The sandbox cannot see {found}. Run `{' && '.join(commands)}`."


def _find_toolchain_folder(program: str) -> Path | None:
    if program not in FOLDER_QUERIES:
        return None
    command = [program, *FOLDER_QUERIES[program]]
    try:
        output = subprocess.check_output(
            command, env=os.environ | NO_DOWNLOADS, stderr=subprocess.DEVNULL, timeout=30
        )
    except (OSError, subprocess.SubprocessError):
        return None
    folder = Path(os.fsdecode(output).strip())
    return folder if (folder / "bin" / program).is_file() else None

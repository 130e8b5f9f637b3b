"""Finding the engine's executable."""

import os
import shutil
import stat
import sysconfig
from pathlib import Path

from .report import Fault

HOW_TO_GET_IT = (
    "Install it as docs/install.md in Clew's repository describes (in a checkout: "
    "`cargo run --release -- setup`), or set CLEW_BIN to its path."
)


def find_engine(home: Path) -> str | Fault:
    if chosen := os.environ.get("CLEW_BIN"):
        return shutil.which(os.path.expanduser(chosen)) or Fault(
            f"CLEW_BIN names {chosen}, which is not an executable file",
            "Correct CLEW_BIN, or unset it.",
        )
    own = home / "bin" / "clew"
    if own.is_file() and not os.access(own, os.X_OK):
        # A restore from a backup loses the mode.
        try:
            own.chmod(own.stat().st_mode | stat.S_IXUSR)
        except OSError:
            return Fault(f"Clew's engine {own} is not executable", f'Run `chmod +x "{own}"`.')
    folders = [str(own.parent), sysconfig.get_path("scripts")]
    # A clone of the default profile comes without its `bin`.
    if home.parent.name == "profiles":
        folders.append(str(home.parent.parent / "bin"))
    found = shutil.which("clew", path=os.pathsep.join([*folders, *os.get_exec_path()]))
    return found or Fault(
        f"Clew's engine is missing: there is no `clew` in {', '.join(folders)} or on PATH",
        HOW_TO_GET_IT,
    )

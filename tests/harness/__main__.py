"""`python -m harness FOLDER [COMMAND...]`: a command or a shell in a scratch profile with Clew."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

from . import Hermes, Model

folder, *command = sys.argv[1:]
with contextlib.closing(Model()) as model:
    hermes = Hermes(Path(folder).absolute(), model).install()
    path = os.pathsep.join(map(str, [hermes.home / "bin", hermes.executable.parent, os.defpath]))
    sys.exit(subprocess.call(command or ["sh"], env={**hermes.env, "PATH": path}))

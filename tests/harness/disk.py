"""A disk that kills the engine, or fills up, at a chosen write."""

import shutil
import subprocess
from pathlib import Path


def build(folder):
    library = folder / "disk.so"
    source = Path(__file__).with_suffix(".c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return library


class Disk:
    """Start the engine with `env`. `fault` is `kill` or `full`, and `step` counts from 1."""

    def __init__(self, hermes, library, fault, step):
        self._mark = hermes.scratch / "armed/broken"
        self._mark.parent.mkdir()
        self.has_broken = False
        self.env = {
            "LD_PRELOAD": str(library),
            "DISK_ROOT": str(hermes.home),
            "DISK_MARK": str(self._mark),
            "DISK_FAULT": fault,
            "DISK_STEP": str(step),
        }

    def mend(self):
        """Make room again, if the fault has struck."""
        if self._mark.exists():
            self.disarm()

    def disarm(self):
        self.has_broken |= self._mark.exists()
        shutil.rmtree(self._mark.parent, ignore_errors=True)

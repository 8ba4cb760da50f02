"""The command line, run as users run it: in a process of its own."""

import json
import subprocess
import sys
from dataclasses import dataclass


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Command:
    def __init__(self, folder):
        self.folder = folder

    def start(self, *words, **options):
        return subprocess.Popen(
            [sys.executable, "-m", "om2rt", *map(str, words)],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def finish(self, process, status):
        try:
            out, err = process.communicate(timeout=600)
        finally:
            process.kill()
        assert "Traceback" not in err and "bug in om2rt" not in out + err, out + err
        assert process.returncode == status, out + err
        return Ran(process.returncode, out, err)

    def __call__(self, *words, status=0):
        return self.finish(self.start(*words), status)

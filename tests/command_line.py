"""The command line, run as users run it: in a process of its own."""

import json
import os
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


class Served:
    """A command that serves on the loopback address."""

    def __init__(self, cli, words, environment):
        self._cli = cli
        self.process = cli.start(*words, "--headless", env=os.environ | environment)
        line = self.process.stdout.readline()
        assert " is at http" in line, self.process.communicate()[1]
        self.url = line.split()[-1]
        self.port = int(self.url.split(":")[2].split("/")[0])

    def end(self, status=0):
        self.process.terminate()
        return self._cli.finish(self.process, status)

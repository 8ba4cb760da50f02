"""A rig that `om2rt run` serves on the loopback address."""

import os

import pytest


class Served:
    def __init__(self, cli, words, environment):
        self._cli = cli
        self.process = cli.start("run", *words, "--headless", env=os.environ | environment)
        line = self.process.stdout.readline()
        assert " is at http" in line, self.process.communicate()[1]
        self.url = line.split()[-1]
        self.port = int(self.url.split(":")[2].split("/")[0])

    def end(self, status=0):
        self.process.terminate()
        return self._cli.finish(self.process, status)


@pytest.fixture
def serve(bench, cli):
    """Return `serve(*words)`, which starts a server in the bench's folder."""
    servers = []

    def start(*words, port=0, **environment):
        servers.append(Served(cli, [*words, "--port", port], environment))
        return servers[-1]

    yield start
    for server in servers:
        if server.process.returncode is None:
            server.process.terminate()
            try:
                assert "Traceback" not in server.process.communicate(timeout=60)[1]
            finally:
                server.process.kill()

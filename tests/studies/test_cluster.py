"""Sweeps on a Dask cluster of this test's own, whose workers have neither omc nor the module."""

import os
import shutil
import signal

import pytest
from distributed import Client, LocalCluster

import om2rt

VARY = {"k": (0.5, 3, 150), "limit": [1, 9]}
SETTINGS = {"solver": "euler", "step": 1e-5, "metrics": {"peak": "max(abs(v))"}, "record": "twice"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workers")
    with (
        LocalCluster(
            host="127.0.0.1",
            n_workers=2,
            threads_per_worker=1,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=str(folder),
            env={
                "PATH": "",
                "OM2RT_OMC": str(folder / "none"),
                "OM2RT_CACHE": str(folder / "none"),
            },
        ) as cluster,
        Client(cluster, set_as_default=False) as made,
    ):
        yield made


def test_the_same_rows_also_when_a_worker_is_killed(client, spring, tmp_path):
    om2rt.sweep(
        spring.extend(outputs={"twice": "2 * x"}), VARY, output=tmp_path / "here.csv", **SETTINGS
    )
    model = om2rt.load(shutil.copytree(spring.path, tmp_path / "module"))
    victims = list(client.run(os.getpid).values())

    def kill(done, total):
        if victims:  # One goes after each of the first two batches, so no copy of the module lasts.
            shutil.rmtree(model.path, ignore_errors=True)
            os.kill(victims.pop(), signal.SIGKILL)

    model = model.extend(outputs={"twice": "2 * x"})
    address = client.scheduler.address
    output = tmp_path / "there.csv"
    runs = om2rt.sweep(model, VARY, output=output, scheduler=address, progress=kill, **SETTINGS)
    assert not victims and (len(runs), runs.failed) == (300, 150)
    assert output.read_bytes() == (tmp_path / "here.csv").read_bytes()


def test_the_command_and_external_state(client, cli, latch):
    words = ["--vary", "gain=1:20:20", "--scheduler", client.scheduler.address, "--json"]
    rows = cli("sweep", latch.path, *words).json["rows"]
    assert [row["x"] for row in rows] == pytest.approx(range(1, 21))


def test_a_bad_address(spring):
    with pytest.raises(om2rt.Error, match="Cannot reach a Dask scheduler at nonsense://"):
        om2rt.sweep(spring, {"k": [1]}, scheduler="nonsense://127.0.0.1")

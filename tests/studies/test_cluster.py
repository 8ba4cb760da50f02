"""Sweeps on a Dask cluster of this test's own, whose workers have neither omc nor the module."""

import os
import shutil
import signal
import warnings

import dask
import pytest
from distributed import Client, LocalCluster

import om2rt
from om2rt._studies import cluster as runs_on_cluster

VARY = {"k": (0.5, 3, 150), "limit": [1, 9]}
SETTINGS = {"solver": "euler", "step": 1e-5, "metrics": {"peak": "max(abs(v))"}, "record": "twice"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workers")
    with (
        # On a busy machine, the cluster would give up a worker that is still starting again.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "10m"}),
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


def test_the_same_rows_also_when_a_worker_is_killed(client, spring, tmp_path, monkeypatch):
    monkeypatch.setattr(runs_on_cluster, "_PATIENCE", 0.05)
    om2rt.sweep(
        spring.extend(outputs={"twice": "2 * x"}), VARY, output=tmp_path / "here.csv", **SETTINGS
    )
    model = om2rt.load(shutil.copytree(spring.path, tmp_path / "module"))
    client.wait_for_workers(2)
    victims = list(client.run(os.getpid).values())

    def kill(done, total):
        if victims:  # One goes after each of the first two batches, so no copy of the module lasts.
            shutil.rmtree(model.path, ignore_errors=True)
            os.kill(victims.pop(), signal.SIGKILL)

    model = model.extend(outputs={"twice": "2 * x"})
    address = client.scheduler.address
    output = tmp_path / "there.csv"
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The scheduler has no workers")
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


def test_a_sweep_says_so_when_its_last_worker_has_gone(client, spring, monkeypatch, request):
    monkeypatch.setattr(runs_on_cluster, "_PATIENCE", 0.05)
    request.addfinalizer(lambda: client.cluster.scale(2))
    settings = SETTINGS | {"record": "x", "progress": lambda *counts: client.cluster.scale(0)}
    with warnings.catch_warnings(), pytest.raises(UserWarning, match="The runs wait for one"):
        warnings.filterwarnings("error", "The scheduler has no workers")
        om2rt.sweep(spring, {"k": (0.5, 3, 20000)}, scheduler=client, **settings)

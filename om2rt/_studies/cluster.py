"""Runs on a Dask cluster. The workers get the module's files, so they need om2rt but no omc."""

from __future__ import annotations

import io
import os
import pickle
import shutil
import tempfile
import threading
import time
import uuid
import warnings
import weakref
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from om2rt._description import FILE_NAME
from om2rt._errors import Error
from om2rt._extras import optional
from om2rt._files.signals import Floats
from om2rt._studies.runner import Runner
from om2rt._studies.task import Batch, Task

LARGEST_MODULE = 1 << 30  # bytes
_CONNECTING = 10  # seconds
_RECOUNTING = 2.0  # seconds between two looks at the size of the cluster
_PATIENCE = 10.0  # seconds without a result, before a look at whether any worker is left
_ATTEMPTS = 3  # at a batch that Dask gives up, because its workers keep dying

_Files = dict[str, bytes]


class Cluster:
    """The workers of a scheduler. Dask repeats the batches of one that dies."""

    batch_seconds = 0.5

    def __init__(self, task: Task, scheduler: Any) -> None:
        self._dask = optional("distributed")
        packed = pack(task)
        self._is_ours = not isinstance(scheduler, self._dask.Client)
        self._client = self._connect(scheduler) if self._is_ours else scheduler
        self._counted, self._count = 0.0, 0
        self._had_workers = True
        try:
            # Unlike scattered data, the result of a task is made again if its worker dies.
            self._parcel = self._client.submit(Parcel, packed, key=_key("module"))
            self._look_for_workers()
        except BaseException:
            self.close()
            raise

    def _look_for_workers(self) -> None:
        self.count()
        if self._had_workers and not self._count:
            warnings.warn("The scheduler has no workers. The runs wait for one.", stacklevel=5)
        self._had_workers = bool(self._count)

    def _connect(self, scheduler: Any) -> Any:
        address = getattr(scheduler, "scheduler_address", scheduler)
        if not isinstance(address, str) or not address.strip():
            raise Error(f"scheduler takes an address or a Dask client, not {scheduler!r:.60}.")
        try:
            return self._dask.Client(address, timeout=_CONNECTING, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise Error(
                f"Cannot reach a Dask scheduler at {address[:200]}: {str(error).rstrip('.')}. Give "
                "the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
            ) from None

    def count(self) -> int:
        if time.monotonic() > self._counted + _RECOUNTING:
            self._count = sum(self._asking(self._client.nthreads).values())
            self._counted = time.monotonic()
        return max(self._count, 1)

    def submit(self, values: Floats) -> Callable[[], Batch]:
        def send() -> Any:
            return self._client.submit(Parcel.run, self._parcel, values, key=_key("runs"))

        future = self._asking(send)

        def wait() -> Batch:
            nonlocal future
            for _ in range(_ATTEMPTS):
                try:
                    batch: Batch = self._asking(partial(self._result, future))
                    return batch
                except self._dask.KilledWorker:
                    future = self._asking(send)
            raise Error(
                "The cluster's workers keep dying on this model. See their logs, and check that "
                "they have the same om2rt as this machine."
            )

        return wait

    def _result(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=_PATIENCE)
            except TimeoutError:
                if future.status == "error":  # The batch itself has raised it.
                    return future.result()
            self._look_for_workers()

    def _asking(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except ImportError as error:
            raise Error(f"The cluster cannot run om2rt: {error}. Install it there.") from None
        except (OSError, CancelledError, self._dask.client.ClosedClientError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise Error(f"The cluster has failed ({cause}). Check its scheduler.") from None

    def close(self) -> None:
        self._parcel = None
        if self._is_ours:
            self._client.close()


def _key(kind: str) -> str:
    return f"om2rt-{kind}-{uuid.uuid4().hex}"


def pack(task: Task) -> bytes:
    """Pickle a task together with the folder that its model is loaded from."""
    places: dict[Path, _Files] = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, thing: object) -> tuple[int, str] | None:
            if not isinstance(thing, Path) or not (thing / FILE_NAME).is_file():
                return None
            if thing not in places:
                places[thing] = _files(thing)
            return list(places).index(thing), thing.name

    Packer(buffer := io.BytesIO()).dump(task)
    return pickle.dumps((version("om2rt"), list(places.values()), buffer.getvalue()))


def _files(place: Path) -> _Files:
    """Read a module's folder, without its C sources."""
    found = sorted(filter(Path.is_file, place.rglob("*")))
    paths = [path for path in found if not path.is_relative_to(place / "src")]
    if sum(path.stat().st_size for path in paths) > LARGEST_MODULE:
        raise Error(f"{place} has over {LARGEST_MODULE >> 30} GiB, too much to send to a cluster.")
    return {os.path.relpath(path, place.parent): path.read_bytes() for path in paths}


class Parcel:
    """A task on a worker. It is unpacked for its first run, and goes when Dask drops it."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed
        self._lock = threading.Lock()
        self._runner: Runner | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return Parcel, (self._packed,)

    def run(self, values: Floats) -> Batch:
        with self._lock:
            if self._runner is None:
                try:
                    self._runner = Runner(self._unpack())
                except (Error, OSError) as error:
                    raise Error(f"On the worker {os.uname().nodename}: {error}") from None
                weakref.finalize(self, self._runner.close)
        return self._runner.run(values)

    def _unpack(self) -> Task:
        theirs, places, pickled = pickle.loads(self._packed)
        if theirs != version("om2rt"):
            raise Error(f"om2rt is {version('om2rt')}, not {theirs}. Install the same everywhere.")
        # Dask clears up its workers' folders, also those of workers that were killed.
        within = optional("distributed").get_worker().local_directory
        folder = Path(tempfile.mkdtemp(prefix="om2rt-", dir=within))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        for number, files in enumerate(places):
            for name, content in files.items():
                path = folder / str(number) / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                path.chmod(0o700)  # an FMU may bring a program

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, place: tuple[int, str]) -> Path:
                return folder / str(place[0]) / place[1]

        task: Task = Unpacker(io.BytesIO(pickled)).load()
        return task

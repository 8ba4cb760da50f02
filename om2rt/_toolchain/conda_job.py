"""The script that runs py-rattler. Its argument is JSON; lines of progress start with "> "."""

from __future__ import annotations

import asyncio
import json
import os
import sys
from pathlib import Path

import rattler
from rattler.install import InstallerReporter


class _Reporter(InstallerReporter):
    def __init__(self, total: int) -> None:
        self._total = total
        self._done = 0

    def on_transaction_operation_complete(self, operation: int) -> None:
        self._done += 1
        if self._done % max(self._total // 10, 1) == 0 or self._done == self._total:
            print(f"> Installed {self._done} of {self._total} packages", flush=True)


async def _install(channel: str, specs: list[str], prefix: str, downloads: str) -> None:
    records = await rattler.solve(
        [channel],
        specs,
        gateway=rattler.Gateway(cache_dir=Path(downloads, "index")),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) / 1e6
    print(f"> Fetching {len(records)} packages, {megabytes:.0f} MB", flush=True)
    await rattler.install(
        records,
        prefix,
        cache_dir=Path(downloads, "packages"),
        show_progress=False,
        reporter=_Reporter(len(records)),  # type: ignore[abstract]  # its methods are optional
    )


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(_install(**json.loads(sys.argv[1])))
    except Exception as error:  # rattler's exceptions have no common base
        print(error, flush=True)
        status = 1
    os._exit(status)  # without waiting for rattler's threads

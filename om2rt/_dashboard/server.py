"""The HTTP server: the page, its WebSocket and the download of the recording."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import os
import socket
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from om2rt import _system
from om2rt._config.schema import type_name
from om2rt._dashboard import scenes
from om2rt._dashboard.client import SOCKET_PATH
from om2rt._dashboard.editor import Editor
from om2rt._dashboard.guard import Guard
from om2rt._dashboard.operations import Operations
from om2rt._dashboard.session import Session
from om2rt._dashboard.viewer import FRAME_TIME, Viewer
from om2rt._dashboard.watcher import Watcher
from om2rt._errors import Error
from om2rt._rig.plan import Plan
from om2rt._rig.recording import Reader
from om2rt._scene.stages import Stage

DEFAULT_PORT = 8640
_LARGEST_REQUEST = 4 << 20


def listen(address: str, port: int | None) -> socket.socket:
    """Return a listening socket. Without a port it takes the first free one from the default on."""
    try:
        family, _, _, _, place = min(
            socket.getaddrinfo(address, 0, type=socket.SOCK_STREAM),
            key=lambda found: found[0] != socket.AF_INET,
        )
    except (OSError, UnicodeError):
        raise Error(
            f"The address {address:.100} is not known. Give one of this machine's."
        ) from None
    for number in [*range(DEFAULT_PORT, DEFAULT_PORT + 20), 0] if port is None else [port]:
        try:
            return socket.create_server((place[0], number), family=family)
        except OSError as error:
            if port is None and error.errno == errno.EADDRINUSE:
                continue
            cause = os.strerror(error.errno or errno.EINVAL)
            raise Error(
                f"Cannot listen on port {number} of {address}: {cause}. Choose another with "
                "--port or --listen."
            ) from None
    raise Error("No port is free. Close some programs.")


def pages() -> Path:
    """Return the folder of the pages' files."""
    folder = _system.c_sources().parent / "_web"
    if not (folder / "index.html").is_file():
        raise Error("The dashboard's files are missing. Install om2rt again with pip.")
    return folder


class Site:
    """Serves some routes and the pages' files behind the guard, from a thread of its own."""

    def __init__(
        self,
        routes: list[BaseRoute],
        listener: socket.socket,
        token: str | None,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        self._listener, self._meanwhile = listener, meanwhile
        files = Mount("/", StaticFiles(directory=pages(), html=True))
        address, port = listener.getsockname()[:2]
        config = uvicorn.Config(
            Guard(Starlette(routes=[*routes, files]), address, port, token),
            ws="websockets-sansio",
            ws_max_size=_LARGEST_REQUEST,
            ws_per_message_deflate=False,
            lifespan="off",
            log_config=None,
            log_level="critical",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run()), daemon=True)
        self._thread.start()

    async def _run(self) -> None:
        serving = asyncio.create_task(self._server.serve([self._listener]))
        while not serving.done():
            with contextlib.suppress(Error):  # The rig is being replaced.
                self._meanwhile()
            await asyncio.sleep(FRAME_TIME / 2)

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join(3)


def stage_site(stage: Stage, listener: socket.socket, token: str | None) -> Site:
    """Serve the page of `om2rt view`."""
    page = pages() / "view.html"
    return Site([Route("/", lambda _: FileResponse(page)), *scenes.routes(stage)], listener, token)


class Server(Site):
    """Serves a session."""

    def __init__(
        self,
        session: Session,
        listener: socket.socket,
        token: str | None,
        load_again: Callable[[Plan], Plan],
        complete: Callable[[Plan], None],
    ) -> None:
        self._session = session
        watcher = Watcher(session, load_again)
        self._editor = Editor(session, watcher, complete)
        self._operations = Operations(session, watcher, self._editor)
        routes = [
            WebSocketRoute(SOCKET_PATH, self._view),
            Route("/recording.{suffix}", self._download),
            *scenes.routes(scenes.Live(session)),
        ]
        super().__init__(routes, listener, token, session.update)

    async def _view(self, socket: WebSocket) -> None:
        await Viewer(socket, self._session, self._operations, self._editor).serve()

    def _download(self, request: Request) -> Response:
        suffix, session = request.path_params["suffix"], self._session
        if suffix not in ("csv", "om2rec"):
            return Response("A recording is a .csv or a .om2rec file.", 404)
        try:
            with session.lock:
                session.rig.pump.flush()
                reader = Reader(session.recording.path)
        except Error as error:
            return Response(str(error), 409, media_type="text/plain")
        name = type_name(session.rig.plan.request.file.stem.replace(".", "_"))
        return StreamingResponse(
            reader.csv() if suffix == "csv" else _bytes(reader),
            media_type="text/csv" if suffix == "csv" else "application/octet-stream",
            headers={"Content-Disposition": f'attachment; filename="{name}.{suffix}"'},
        )


def _bytes(reader: Reader) -> Iterator[bytes]:
    with open(reader.path, "rb") as file:
        while data := file.read(min(1 << 20, reader.size - file.tell())):
            yield data

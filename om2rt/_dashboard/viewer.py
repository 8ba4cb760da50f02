"""One WebSocket: its requests, and for a page, the stream that it draws.

A request is {"id", "op", "arguments"}, and its answer {"id", "result"} or {"id", "error"}. A page
begins with the request "watch". It is then sent the layout, the status, the log and frames of
history, each when it has taken the last, so a page that is slow or frozen holds up only itself.
"""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import time
from typing import Any

import orjson
from starlette.websockets import WebSocket, WebSocketDisconnect

from om2rt._dashboard.editor import Editor
from om2rt._dashboard.history import Cursor
from om2rt._dashboard.operations import Operations
from om2rt._dashboard.session import Json, Session
from om2rt._errors import Error

FRAME_TIME = 0.04  # seconds
_STATUS_TIME = 0.2
_MOST_SIGNALS = 256
_MOST_PENDING = 64


class Viewer:
    def __init__(
        self, socket: WebSocket, session: Session, operations: Operations, editor: Editor
    ) -> None:
        self._socket, self._session = socket, session
        self._operations, self._editor = operations, editor
        self._names: list[str] = []
        self._is_page = asyncio.Event()
        self._status_due = 0.0

    async def serve(self) -> None:
        await self._socket.accept()
        tasks = {asyncio.create_task(self._stream())}
        try:
            while (message := await self._socket.receive())["type"] == "websocket.receive":
                if len(tasks) > _MOST_PENDING:
                    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                task = asyncio.create_task(self._answer(message.get("text") or ""))
                tasks.add(task)
                task.add_done_callback(tasks.discard)
        finally:
            for task in list(tasks):
                task.cancel()
            with contextlib.suppress(Error):
                await asyncio.to_thread(self._session.watch, self, [])

    async def _send(self, message: Json | bytes) -> None:
        with contextlib.suppress(WebSocketDisconnect, RuntimeError, OSError):  # It has gone.
            if isinstance(message, bytes):
                await self._socket.send_bytes(message)
            else:
                await self._socket.send_text(orjson.dumps(message, default=str).decode())

    async def _answer(self, text: str) -> None:
        number = None
        try:
            request = orjson.loads(text)
            number = request["id"]
            answer = {"result": await self._carry_out(request["op"], request["arguments"])}
        except Error as error:
            answer = {"error": str(error).encode(errors="replace").decode()}
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            answer = {"error": f"The rig does not understand the request ({error!r:.200})."}
        except OSError as error:
            answer = {"error": f"The system reports: {error}."}
        self._status_due = 0
        await self._send({"id": number, **answer})

    async def _carry_out(self, op: str, arguments: Json) -> Any:
        if op == "watch":
            self._names = [str(name) for name in arguments["names"][:_MOST_SIGNALS]]
            self._is_page.set()
            return await asyncio.to_thread(lambda: self._session.watch(self, self._names))
        if op.startswith("_") or not hasattr(Operations, op):
            raise Error(f"The rig knows no request {op:.60}. Use the om2rt that runs it.")
        method = getattr(self._operations, op)
        if inspect.iscoroutinefunction(method):
            return await method(**arguments)
        return await asyncio.to_thread(method, **arguments)

    async def _stream(self) -> None:
        await self._is_page.wait()
        session, cursor, layout_id, logged = self._session, None, "", 0
        while True:
            if (
                not cursor
                or cursor.history is not session.history
                or layout_id != session.layout_id
            ):
                cursor, layout_id = Cursor(session.history), session.layout_id
                await self._send(session.layout())
            for frame in cursor.frames(self._names):
                await self._send(frame)
            if time.monotonic() >= self._status_due:
                self._status_due = time.monotonic() + _STATUS_TIME
                lines = [entry for entry in list(session.log) if entry[0] > logged]
                logged = lines[-1][0] if lines else logged
                more = {"lines": [line for _, line in lines], "draft": self._editor.revision}
                with contextlib.suppress(Error):  # The rig is being replaced.
                    await self._send(session.status() | more)
            await asyncio.sleep(FRAME_TIME)

"""The routes of a 3D view: a WebSocket for the scene and its poses, and the scene's meshes.

A page asks for a pose each time that it can draw one. The answer is {"pose"}, with {"scene"} too if
that has changed or {"terrains"} if only they have, or {"error"}. So poses are taken at the
display's rate, and only while it shows.
"""

from __future__ import annotations

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable

import orjson
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from om2rt._dashboard.session import Session
from om2rt._errors import Error
from om2rt._files.signals import Floats
from om2rt._scene import meshes
from om2rt._scene.binding import Binding, Json
from om2rt._scene.stages import Stage

_SHARED_FOR = 0.006  # seconds in which several pages get one pose


def routes(stage: Stage) -> list[BaseRoute]:
    async def converse(socket: WebSocket) -> None:
        await socket.accept()
        page = _Page(stage)
        with contextlib.suppress(WebSocketDisconnect, RuntimeError, OSError):  # It has gone.
            while (message := await socket.receive())["type"] == "websocket.receive":
                await socket.send_text(await asyncio.to_thread(page.answer, message.get("text")))

    def mesh(request: Request) -> Response:
        binding, number = stage.current()[1], request.path_params["number"]
        for path in binding.meshes[number : number + 1] if binding else ():
            if path.suffix.lower() in meshes.SUFFIXES and path.is_file():
                return FileResponse(path, media_type="application/octet-stream")
        return Response("The scene has no such mesh.", 404)

    return [WebSocketRoute("/scene", converse), Route("/meshes/{number:int}/{name}", mesh)]


class _Page:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._revision, self._ground = "", b""

    def answer(self, text: str | None) -> str:
        answer: Json = {}
        try:
            request = orjson.loads(text or "")
            revision, binding, head = self._stage.current()
            pose = self._stage.pose(request) if binding else None
            answer["pose"] = pose if pose and pose["revision"] == revision else None
            values = answer["pose"]["values"] if answer["pose"] else None
            ground = binding.ground_in(values) if binding and values is not None else b""
            if revision != self._revision:
                scene = binding and binding.describe(values) | head | {"revision": revision}
                answer["scene"], self._revision, self._ground = scene, revision, ground
            elif binding and ground and ground != self._ground:
                answer["terrains"], self._ground = binding.terrains(values), ground
        except Error as error:
            answer = {"error": str(error).encode(errors="replace").decode()}
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            answer = {"error": f"The server does not understand the request ({error!r:.200})."}
        return orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY).decode()


class Live:
    """The rig of a session, as it is now."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._lock = threading.Lock()
        self._sample: Callable[[], tuple[float, Floats]] | None = None
        self._pose: Json = {}
        self._taken = 0.0

    def current(self) -> tuple[str, Binding | None, Json]:
        with self._session.lock:
            plan = self._session.rig.plan
            return self._session.run_id, plan.scene, {"mode": "live", "title": plan.title}

    def pose(self, request: Json) -> Json:
        with self._session.lock:
            rig, revision = self._session.rig, self._session.run_id
        if not (binding := rig.plan.scene):
            return {}
        with self._lock:
            if not self._sample or self._pose.get("revision") != revision:
                self._sample = rig.sampler([rig.plan.signals[name] for name in binding.signals])
            elif time.monotonic() - self._taken < _SHARED_FOR:
                return self._pose
            now, signals = self._sample()
            self._taken = time.monotonic()
            self._pose = {"revision": revision, "time": now, "values": binding.pose(now, signals)}
            return self._pose

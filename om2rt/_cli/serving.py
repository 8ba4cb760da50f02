"""The servers of `om2rt run` and `om2rt view`."""

from __future__ import annotations

import argparse
import contextlib
import os
import re
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Callable

from om2rt._cli import interrupts
from om2rt._cli.console import Console
from om2rt._dashboard.guard import is_loopback
from om2rt._dashboard.server import Server, listen, stage_site
from om2rt._dashboard.session import Session
from om2rt._errors import Error
from om2rt._rig.plan import Plan
from om2rt._rig.rig import Rig
from om2rt._scene.stages import Stage


def serve(
    plan: Plan,
    speed: float,
    arguments: argparse.Namespace,
    console: Console,
    load_again: Callable[[Plan], Plan],
    complete: Callable[[Plan], None],
) -> Rig:
    """Serve until Ctrl-C, a client's `stop`, or the end that the command line asks for."""
    with listen(arguments.listen or "127.0.0.1", arguments.port) as listener:
        address, port = listener.getsockname()[:2]
        token = _token(address)
        session = Session(plan, speed, console.note)
        with contextlib.closing(session), contextlib.suppress(KeyboardInterrupt):
            server = Server(session, listener, token, load_again, complete)
            try:
                if not arguments.paused and not session.rig.status().is_over:
                    session.rig.run()
                url = _url(address, port, token)
                console.print(f"{plan.title} is at {url}")
                if not arguments.headless:
                    _open_browser(url)
                _wait(session, arguments)
            finally:
                interrupts.ignore()
                session.is_stopped.set()
                with session.lock:
                    session.rig.close()
                server.close()
    return session.rig


def serve_stage(
    stage: Stage, listener: socket.socket, arguments: argparse.Namespace, console: Console
) -> None:
    """Serve the page of `om2rt view` until Ctrl-C."""
    address, port = listener.getsockname()[:2]
    token = _token(address)
    site = stage_site(stage, listener, token)
    with contextlib.closing(site), contextlib.suppress(KeyboardInterrupt):
        url = _url(address, port, token)
        console.print(f"{stage.current()[2]['title']} is at {url}")
        if not arguments.headless:
            _open_browser(url)
        while True:
            time.sleep(0.1)


def _token(address: str) -> str | None:
    token = os.environ.get("OM2RT_TOKEN") or None
    if token and not re.fullmatch(r"[A-Za-z0-9_-]{12,200}", token):
        raise Error("OM2RT_TOKEN must have from 12 to 200 letters, digits, - and _. Change it.")
    return token if is_loopback(address) else token or secrets.token_urlsafe(18)


def _wait(session: Session, arguments: argparse.Namespace) -> None:
    while not session.is_stopped.wait(0.05):
        with session.lock:
            phase = session.rig.status().phase
        if arguments.stop is not None and phase in ("ended", "failed"):
            return


def _url(address: str, port: int, token: str | None) -> str:
    if address in ("0.0.0.0", "::"):
        address = socket.gethostname()
    host = f"[{address}]" if ":" in address else address
    return f"http://{host}:{port}/" + (f"?token={token}" if token else "")


def _open_browser(url: str) -> None:
    """Without a screen, Python would start a text browser on the terminal."""
    if any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")):
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-I", "-m", "webbrowser", "-t", url]
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)

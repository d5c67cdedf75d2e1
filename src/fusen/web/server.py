"""Running the application and its trainer."""

import json
import os
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from multiprocessing import parent_process
from typing import Any
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI
from threadpoolctl import threadpool_limits
from uvicorn.supervisors import Multiprocess

from fusen.core import FusenError
from fusen.core.logs import log_without_text
from fusen.project import Project
from fusen.web.access import owner_token
from fusen.web.app import create_app

_EVERY_ADDRESS = ("0.0.0.0", "::")
_FOR_WORKERS = "FUSEN_SERVING"
# There is no access log, as addresses hold tokens and search words.
_OPTIONS: dict[str, Any] = {
    "log_config": None,
    "access_log": False,
    "server_header": False,
    "timeout_keep_alive": 75,
    "timeout_graceful_shutdown": 10,
    "timeout_worker_healthcheck": 60,
}


def _application(project: Project, hosts: Sequence[str]) -> FastAPI:
    @asynccontextmanager
    async def training(_: FastAPI) -> AsyncIterator[None]:
        with project.training_in_background():
            yield

    log_without_text()
    # Requests already run side by side, and BLAS threads would spin between their small products.
    threadpool_limits(1, "blas")
    return create_app(project, owner_token(project.folder), hosts, training)


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(0)


def worker_application() -> FastAPI:
    """What uvicorn calls in each of several processes."""
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    folder, *hosts = json.loads(os.environ[_FOR_WORKERS])
    return _application(Project(folder), hosts)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise FusenError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(project: Project, host: str, port: int, allow_hosts: Sequence[str], open_browser: bool, workers: int) -> None:
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        name = "127.0.0.1" if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        link = f"http://{name}:{listener.getsockname()[1]}/login?token={quote(owner_token(project.folder), safe='')}"
        print(
            f"Fusen is serving {project.folder.name}. Sign in with this link, and stop with Ctrl-C:\n\n  {link}\n",
            flush=True,
        )
        if open_browser:
            webbrowser.open(link)
        if workers == 1:
            uvicorn.Server(uvicorn.Config(_application(project, [name, *allow_hosts]), **_OPTIONS)).run([listener])
        else:
            os.environ[_FOR_WORKERS] = json.dumps([str(project.folder), name, *allow_hosts])
            config = uvicorn.Config(f"{__name__}:worker_application", factory=True, workers=workers, **_OPTIONS)
            Multiprocess(config, sockets=[listener]).run()

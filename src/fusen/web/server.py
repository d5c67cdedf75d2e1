"""Running the application and its trainer."""

import socket
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import quote

import uvicorn

from fusen.core import FusenError
from fusen.project import Project
from fusen.web.access import owner_token
from fusen.web.app import create_app

_EVERY_ADDRESS = ("0.0.0.0", "::")


def serve(project: Project, host: str, port: int, allow_hosts: Sequence[str], open_browser: bool) -> None:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise FusenError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = "127.0.0.1" if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    token = owner_token(project.folder)
    app = create_app(project, token, [name, *allow_hosts])
    link = f"http://{name}:{listener.getsockname()[1]}/login?token={quote(token, safe='')}"
    print(
        f"Fusen is serving {project.folder.name}. Sign in with this link, and stop with Ctrl-C:\n\n  {link}\n",
        flush=True,
    )
    if open_browser:
        webbrowser.open(link)
    # There is no access log, as addresses hold tokens and search words.
    config = uvicorn.Config(app, log_level="warning", access_log=False, server_header=False, timeout_keep_alive=75)
    with listener, project.training_in_background(), suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])

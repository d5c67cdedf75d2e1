"""The manual's nginx configuration, run for real."""

import re
import shutil
import socket
import ssl
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from support import TOKEN, eventually, serving

MANUAL = Path(__file__).parents[2] / "docs" / "teams.md"
HOST = "fusen.example.org"


def test_behind_a_tls_proxy(project, tmp_path):
    if not (shutil.which("nginx") and shutil.which("openssl")):
        pytest.skip("nginx or openssl is not on the PATH")
    certify = f"openssl req -x509 -newkey rsa:2048 -nodes -keyout fusen.key -out fusen.crt -subj /CN={HOST}"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with serving("serve", project.folder, "--allow-host", HOST) as direct:
        server = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
        server = server.replace("443", f"127.0.0.1:{port}").replace("8642", str(direct.base_url.port))
        settings = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
        (tmp_path / "nginx.conf").write_text(f"{settings} http {{ access_log off; {server} }}")
        headers = {"Host": f"{HOST}:{port}", "Origin": f"https://{HOST}:{port}"}
        trust = ssl.create_default_context(cafile=tmp_path / "fusen.crt")
        with (
            subprocess.Popen(["nginx", "-p", tmp_path, "-c", tmp_path / "nginx.conf"]) as proxy,
            httpx.Client(base_url=f"https://127.0.0.1:{port}", headers=headers, verify=trust) as client,
        ):

            def get(path, **options):
                with suppress(httpx.ConnectError):
                    return client.get(path, extensions={"sni_hostname": HOST}, **options)

            try:
                signed_in = eventually(lambda: get(f"/login?token={TOKEN}"), 20)
                assert (signed_in.headers["location"], "Secure" in signed_in.headers["set-cookie"]) == ("/", True)
                assert get("/team").status_code == 200
            finally:
                proxy.terminate()

"""Schemathesis against a project of our own on loopback: no request may get a 500. `postgres` runs it on that."""

import subprocess
import sys
from contextlib import ExitStack

from harness import HERE, peer_python, scratch_project

sys.path.insert(0, str(HERE.parent / "tests"))
from postgres import running_postgres
from support import TOKEN, serving, spans_only

# Adding a model or a language model would make the server call whatever name or URL was generated.
LEFT_OUT = "POST /api/sources"


def main():
    with ExitStack() as stack:
        db = stack.enter_context(running_postgres()).new_database() if "postgres" in sys.argv else None
        labels = {"relations": ["works_for:PER:ORG"], "classes": ["0", "news"]}
        project = stack.enter_context(scratch_project("en", encoder="none", db=db, **labels))
        project.import_([*spans_only("en", slice(40)), {"id": "0", "text": "Ada of Acme", "meta": {"0": 0}}])
        project.sources.add("dictionary", "examples", name="0")
        project.train()
        client = stack.enter_context(serving("serve", project.folder))
        command = [peer_python("schemathesis").with_name("st"), "run", f"{client.base_url}/openapi.json"]
        command += ["--header", f"Authorization: Bearer {TOKEN}", "--checks", "not_a_server_error"]
        command += ["--exclude-name", LEFT_OUT, "--max-examples", "40", "--seed", "0", "--warnings", "off"]
        command += ["--phases", "coverage,fuzzing", "--request-timeout", "120", "--generation-database", "none"]
        return subprocess.run([*command, "--max-redirects", "0"], cwd=project.folder).returncode


if __name__ == "__main__":
    sys.exit(main())

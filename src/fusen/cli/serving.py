"""Commands that start the server."""

from pathlib import Path
from typing import Annotated

import typer

from fusen.cli.options import Folder, Lang, Port, open_project
from fusen.cli.output import notice
from fusen.core.languages import check_language

commands = typer.Typer()


@commands.command()
def demo(
    lang: Lang = "en",
    folder: Annotated[Path | None, typer.Option("--dir", help="Default: ./fusen-demo-LANG.")] = None,
    port: Port = 8642,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Open a project of sample text."""
    from fusen.project.demo import create_demo
    from fusen.project.settings import FILE

    language = check_language(lang)
    folder = folder or Path(f"fusen-demo-{language}")
    if not (folder / FILE).exists():
        notice(f"Creating the demo in {folder} and training its first model.")
        with create_demo(folder, language) as project:
            project.train(wait_for_encoder=False)
    open_project(folder).serve(port=port, open_browser=browser)


@commands.command()
def serve(
    folder: Folder,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8642,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name by which others reach this server.")
    ] = None,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Server processes. One trainer serves them all.")] = 1,
) -> None:
    """Serve the labelling page and the API, retraining as answers come in."""
    open_project(folder).serve(host, port, allow_hosts=allow_host or (), workers=workers)

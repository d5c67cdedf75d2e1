"""Commands for people: accounts, assignment and quality."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from fusen.cli.options import Folder, Json, Plot, open_project
from fusen.cli.output import notice, percent, print_json, print_table, progress_of

commands = typer.Typer()
user = typer.Typer(help="Accounts, invitations and API tokens.", no_args_is_help=True)
commands.add_typer(user, name="user")

Name = Annotated[str, typer.Argument(metavar="NAME")]
Url = Annotated[str, typer.Option(help="The address at which they reach the server.")]
_LOCAL = "http://127.0.0.1:8642"


def _print_invitation(name: str, url: str, token: str) -> None:
    print(f"Send {name} this link. It works once, within a week:\n\n  {url.rstrip('/')}/join?token={token}\n")


@user.command()
def add(
    folder: Folder,
    name: Name,
    role: Annotated[str, typer.Option(metavar="annotator|reviewer|owner")] = "annotator",
    quota: Annotated[int | None, typer.Option(min=0, help="The most documents to give them.")] = None,
    url: Url = _LOCAL,
) -> None:
    """Create an account, and print its invitation link."""
    _print_invitation(name, url, open_project(folder).users.add(name, role, quota))


@user.command()
def invite(folder: Folder, name: Name, url: Url = _LOCAL) -> None:
    """Print a new invitation link, with which a forgotten password can be replaced."""
    _print_invitation(name, url, open_project(folder).users.invite(name))


@user.command("list")
def list_(folder: Folder, as_json: Json = False) -> None:
    """List the accounts and the ids of their API tokens."""
    users = open_project(folder).users.all()
    rows = [
        (
            each["name"],
            each["role"],
            "yes" if each["joined"] else "no",
            "" if each["quota"] is None else each["quota"],
            " ".join(f"{token['id']}:{token['purpose']}" for token in each["tokens"]),
        )
        for each in users
    ]
    return (
        print_json({"users": users})
        if as_json
        else print_table("", ("name", "role", "joined", "quota", "tokens"), rows)
    )


@user.command()
def remove(folder: Folder, name: Name) -> None:
    """End an account and its tokens. Its answers stay."""
    open_project(folder).users.remove(name)
    print(f"Removed {name}.")


@user.command()
def token(
    folder: Folder,
    name: Annotated[str, typer.Argument(metavar="[NAME]")] = "owner",
    predict_only: Annotated[bool, typer.Option("--predict-only", help="It can only ask for predictions.")] = False,
    revoke: Annotated[str | None, typer.Option(metavar="ID", help="End this token instead.")] = None,
    as_json: Json = False,
) -> None:
    """Print a new API token, or revoke one."""
    users = open_project(folder).users
    if revoke:
        users.revoke(revoke)
        return notice("Revoked.")
    new = users.token(name, predict_only=predict_only)
    return print_json({"token": new}) if as_json else print(new)


@commands.command()
def assign(
    folder: Folder,
    answers: Annotated[int | None, typer.Option(help="Answers per document.")] = None,
    share: Annotated[
        float | None, typer.Option(help="The share of documents that get so many; the rest get one.")
    ] = None,
    extra_if_unsure: Annotated[
        int | None, typer.Option(help="Up to so many more where the consensus is unsure.")
    ] = None,
    lease_minutes: Annotated[float | None, typer.Option(help="How long an open document is held for a person.")] = None,
    gold_share: Annotated[float | None, typer.Option(help="The share of hidden gold questions.")] = None,
    blind_share: Annotated[float | None, typer.Option(help="The share shown without suggestions.")] = None,
    mode: Annotated[str | None, typer.Option(metavar="useful|all", help="Most useful first, or all in order.")] = None,
    as_json: Json = False,
) -> None:
    """Show or change how documents are handed out."""
    given = {
        "answers": answers,
        "share": share,
        "extra_if_unsure": extra_if_unsure,
        "lease_minutes": lease_minutes,
        "gold_share": gold_share,
        "blind_share": blind_share,
        "mode": mode,
    }
    policy = asdict(open_project(folder).assign(**{name: value for name, value in given.items() if value is not None}))
    return print_json(policy) if as_json else print_table("", ("setting", "value"), policy.items())


def _habit(habit: dict[str, Any]) -> str:
    truth, given = habit["truth"], habit["given"]
    return f"often calls {truth} {given}" if truth and given else f"misses {truth}" if truth else f"over-marks {given}"


@commands.command()
def team(folder: Folder, plot: Plot = None, as_json: Json = False) -> None:
    """Each person's speed, accuracy and habits, and how far people agree."""
    from fusen.project.quality import agreement_map

    with progress_of("Consolidating") as progress:
        report = open_project(folder).team(progress=progress)
    if plot:
        plot.write_text(agreement_map(next(iter(report["agreement"].values()), {"pairs": []})).svg(), "utf-8")
    if as_json:
        return print_json(report)
    rows = [
        (
            each["name"],
            each["answers"],
            "–" if each["median_seconds"] is None else f"{each['median_seconds']:.1f}",
            *(percent(each[name]) for name in ("gold_f1", "reliability", "over_trust")),
            "; ".join(map(_habit, each["habits"][:2])),
        )
        for each in report["people"]
    ]
    print_table("", ("person", "answers", "seconds", "F1 on gold", "reliability", "over-trust", "habits"), rows)
    for kind, agreement in report["agreement"].items():
        parts = [("all", agreement), *agreement["labels"].items()]
        parts += [(" & ".join(pair["people"]), pair) for pair in agreement["pairs"] if len(agreement["pairs"]) <= 45]
        figures = [(name, *(percent(each[measure]) for measure in ("f1", "kappa", "alpha"))) for name, each in parts]
        print_table("Agreement", (kind, "F1", "kappa", "alpha"), figures)
    return None

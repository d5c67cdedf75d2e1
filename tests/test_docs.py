"""The manual agrees with the code. Run this file to write docs/commands.md again."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from fusen import Project
from fusen.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(group=None, path=("fusen",)):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        yield from commands(command, (*path, name)) if hasattr(command, "commands") else [((*path, name), command)]


def reference():
    lines = ["# Commands", "", "A failure exits with a non-zero status and one message."]
    for path, command in commands():
        arguments = [each.metavar for each in command.params if each.param_type_name == "argument"]
        lines += ["", f"## {' '.join(path[1:])}", "", f"`{' '.join([*path, *arguments])}`: {command.help}"]
        options = [each for each in command.params if each.param_type_name == "option"]
        lines += ["", "| option | meaning |", "|---|---|"] * bool(options)
        for each in options:
            shown = " ".join(filter(None, [", ".join(each.opts + each.secondary_opts), each.metavar])).replace(
                "|", "\\|"
            )
            default = f"Default: `{each.default}`." if each.default and not each.is_flag else ""
            lines.append(f"| `{shown}` | {' '.join(filter(None, [each.help, default]))} |")
    return "\n".join(lines) + "\n"


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "commands.md").read_text() == reference()


def test_every_public_member_of_project_is_listed():
    text = (ROOT / "docs" / "python.md").read_text()
    assert [name for name in vars(Project) if not name.startswith("_") and f"`{name}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_have_the_options_shown(page):
    text, known = page.read_text(), dict(commands())
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists()
    for line in re.findall(r"^fusen .*", text, re.MULTILINE):
        words = shlex.split(line, comments=True)
        command = known.get(tuple(words[:2])) or known[tuple(words[:3])]
        assert {word for word in words if word.startswith("--")} <= {
            name for each in command.params for name in each.opts
        }


def test_the_python_example_runs(tmp_path, monkeypatch, encoder):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)[1], {})
    assert (tmp_path / "people.jsonl").read_text().count('"PER"') == 3


if __name__ == "__main__":
    (ROOT / "docs" / "commands.md").write_text(reference())

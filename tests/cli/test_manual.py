"""Holds docs/cli.md, and what the other pages say about commands and settings, to the code."""

import json
import re
from pathlib import Path

import pytest

from bot.cli.commands import COMMANDS, load
from bot.settings.environment import Environment
from tests.cli.command import run

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "cli.md").read_text()


def block(tag):
    return re.search(rf"^```{tag}\n(.*?)^```$", MANUAL, re.MULTILINE | re.DOTALL)[1]


def test_every_command_is_listed():
    assert set(re.findall(r"^\| `bbj-bot (\w+)` \|", MANUAL, re.MULTILINE)) == COMMANDS.keys()
    assert all(f"\n  {name} " in run("--help").out for name in COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    ended = run(name, "--help")
    assert (ended.status, ended.out.split()[:3]) == (0, ["Usage:", "bbj-bot", name])


@pytest.mark.parametrize("name", ["check", "review"])
def test_every_option_and_choice_is_described(name):
    section = MANUAL.partition(f"\n## {name}\n")[2].partition("\n## ")[0]
    described = dict(re.findall(r"^\| `(--[a-z-]+) ?(\S*)` \|", section, re.MULTILINE))
    assert described.keys() == {flag for each in load(name).params for flag in each.opts if flag.startswith("--")}
    for flag, values in described.items():
        assert f"{flag} {values}".replace("\\", "").strip() in run(name, "--help").out.replace("[", "")


def test_the_examples_are_real_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program, _, output = block("console").removeprefix("$ cat order.bbj\n").partition("$ bbj-bot check order.bbj\n")
    Path("order.bbj").write_text(program)
    assert run("check", "order.bbj", BBJ_HOME=tmp_path).out == output
    assert run("check", "order.bbj", "--format", "json", BBJ_HOME=tmp_path).json == json.loads(block("json"))


@pytest.mark.parametrize("page", ["cli.md", "deployment.md", "security.md"])
def test_every_setting_that_is_named_exists(page):
    named = set(re.findall(r"\b(?:BBJ|ANTHROPIC|GITHUB|GITLAB|DATABASE)_[A-Z_]+", (DOCS / page).read_text()))
    assert {name.lower() for name in named - {"BBJ_BOT_SOURCE"}} <= Environment.model_fields.keys()

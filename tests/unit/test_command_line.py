"""What every command has in common: help with an example that parses, completion, and the version."""

import re
import shlex
import subprocess
from importlib.metadata import version

import pytest
import typer
from typer.testing import CliRunner

from mtscore_scheduler.cli import app
from tests.servers import MTSCORE


def commands_under(group, path=()):
    for name in group.list_commands(None):
        if hasattr(command := group.get_command(None, name), "commands"):
            yield from commands_under(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


COMMANDS = dict(commands_under(typer.main.get_command(app)))


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_that_uses_only_real_options(name):
    shown = CliRunner().invoke(app, [*name.split(), "--help"], env={"COLUMNS": "200"}).output
    assert re.search(rf"Example: .*mtscore {name}\b", shown)
    command = COMMANDS[name]
    known = {option for parameter in command.params for option in (*parameter.opts, *parameter.secondary_opts)}
    for example in re.findall(rf"Example: .*mtscore {name}\b(.*)", command.help):
        own_words = shlex.split(example.partition(" -- ")[0])
        assert {word for word in own_words if re.fullmatch(r"--?[a-z][a-z-]*", word)} <= known


def test_the_version_is_the_distributions():
    assert CliRunner().invoke(app, ["--version"]).output == f"mtscore {version('mtscore')}\n"


def test_bash_completes_commands_options_and_choices():
    script = """
        eval "$("$0" --show-completion bash)"
        for typed in 'sco' 'score --tok' 'score --tokenize ja'; do
            read -ra COMP_WORDS <<< "mtscore $typed"
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _mtscore_completion "$0"
            echo "${COMPREPLY[@]}"
        done
    """
    done = subprocess.run(["bash", "-c", script, MTSCORE], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["score", "--tokenize", "ja-mecab"]

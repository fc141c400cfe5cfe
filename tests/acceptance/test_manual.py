"""The README and the docs are true: their examples run and print what is shown, and their links lead somewhere."""

import doctest
import os
import re
import shlex
import shutil
import tomllib
from pathlib import Path
from unittest.mock import patch

import pytest
from typer.main import get_command

from mtscore_scheduler.cli import app
from tests.manual import EXAMPLE, PAGES, ROOT, anchors_of, blocks_of, links_of, matches, prose_of, type_in

MOST_EXEMPT_BLOCKS = 12
COMMAND = get_command(app)
BLOCKS = [block for page in PAGES for block in blocks_of(page)]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def run_shell(block):
    commands, status = block.commands(), 0
    assert commands, block.place
    for (line, shown), (following, _) in zip(commands, [*commands[1:], ("", None)], strict=True):
        status, printed = type_in(line, status)
        where = f"{block.place}\n$ {line}\n{printed}"
        assert "Traceback" not in printed, where
        assert status == 0 or following == "echo $?", where
        assert shown is None or matches(shown, printed), where


def run_python(block, names):
    if block.language == "python":
        exec(compile(block.text, block.place, "exec"), names)
        return
    session = doctest.DocTestParser().get_doctest(block.text, names, block.place, None, None)
    result = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(session, clear_globs=False)
    assert result.attempted, block.place
    assert not result.failed, block.place
    names.update(session.globs)


def follow(page, site):
    names = {}
    for block in blocks_of(page):
        match block.language:
            case _ if block.is_exempt:
                pass
            case "sh" | "console":
                run_shell(block)
            case "python" | "pycon":
                run_python(block, names)
            case "sql":
                assert site.sql(block.text), f"{block.place} finds no row"
            case "toml":
                tomllib.loads(block.text)
                Path(block.text.splitlines()[0].removeprefix("# ")).write_text(block.text, encoding="utf-8")
            case other:
                assert other == "text", f"{block.place} needs a language that this test knows"
                assert not re.search(r"^(\$ )?mtscore ", block.text, re.MULTILINE), f"{block.place} hides a command"


@each_page
def test_the_examples_run_and_print_what_is_shown(page, site, monkeypatch):
    if any("apertium" in block.text for block in blocks_of(page)) and not shutil.which("apertium"):
        pytest.skip("Apertium is not installed")
    monkeypatch.chdir(shutil.copytree(EXAMPLE, site.folder / "example"))
    with patch.dict(os.environ, site.environment(), clear=True):
        follow(page, site)


def subcommand_of(words):
    command = COMMAND
    while words and hasattr(command, "commands") and words[0] in command.list_commands(None):
        command, words = command.get_command(None, words[0]), words[1:]
    return command, words


def unknown_options(command, words):
    known = {option for each in command.params for option in (*each.opts, *each.secondary_opts)}
    return {word for word in words if re.fullmatch(r"--?[a-z][a-z-]*", word)} - known - {"--help"}


def test_few_blocks_are_exempt_and_their_commands_parse():
    exempt = [block for block in BLOCKS if block.is_exempt]
    assert len(exempt) <= MOST_EXEMPT_BLOCKS
    lines = [line for block in exempt for line, _ in block.commands() if line.startswith("mtscore ")]
    assert lines
    for line in lines:
        command, words = subcommand_of(shlex.split(line, comments=True)[1:])
        if command is COMMAND:  # Its own options act as soon as they are parsed.
            assert all(word.startswith("--") for word in words), line
            assert not unknown_options(command, words), line
        else:
            command.make_context(line, words)


@each_page
def test_commands_in_the_prose_exist_with_their_options(page):
    for quoted in re.findall(r"`([^`]+)`", prose_of(page)):
        words = quoted.split()
        command, rest = subcommand_of(words[1:] if words[0] == "mtscore" else words)
        if command is not COMMAND:
            assert not unknown_options(command, rest), quoted
        elif words[0] == "mtscore" and rest:
            assert rest[0] == "COMMAND" or rest[0].startswith("--"), quoted


@each_page
def test_links_and_anchors_resolve(page):
    for path, anchor in links_of(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    linked = {ROOT / path for path, _ in links_of(ROOT / "README.md")}
    assert set(PAGES) - linked == {ROOT / "README.md"}


def test_every_command_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in COMMAND.list_commands(None) if not re.search(rf"(`|mtscore ){name}\b", manual)] == []

"""A suite: test sets listed in a TOML file, each scored as a job of its own."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any, get_origin

from pydantic import ValidationError

from mtscore.corpus.streams import BLOCK, NOT_TEXT, InputFile
from mtscore.errors import InputError, MtscoreError, ServiceError, unknown_name
from mtscore.jobs.history.table import SUITE, TEST_SET
from mtscore.jobs.scoring.choices import ScoringChoices, parse_tags
from mtscore.jobs.scoring.submit import ScoringRequest, submit_scoring
from mtscore.store.jobs import job_named
from mtscore.store.removal import delete_job
from mtscore.store.schema import Store
from mtscore.store.tables import Job

_TEST_SETS = "test-sets"
_FIELDS = {name.replace("_", "-"): name for name in ScoringChoices.model_fields if name != "name"}
_FIELDS["reference"] = "references"
_NAMED_PATHS = ("systems", "labels", "combinations")
_PATHS = (*_NAMED_PATHS, "references", "source", "documents")
_LARGEST_FILE = 1 << 20


def read_suite(path: Path, given: Mapping[str, Any]) -> dict[str, ScoringChoices]:
    """Each test set's choices. `given`, from the command line, overrides a test set, which overrides the file's top."""
    document = _load(path)
    test_sets, suite_name = document.pop(_TEST_SETS, None), str(document.pop("name", path.stem))
    if not (test_sets and isinstance(test_sets, dict) and all(isinstance(each, dict) for each in test_sets.values())):
        raise InputError(f"{path} has no test sets. Begin each with a line such as [{_TEST_SETS}.news].")
    shared, choices = _read_table(document, str(path)), {}
    for name, table in test_sets.items():
        place = f"{path}, test set {name!r}"
        own = _read_table(table, place)
        chosen = {
            key: value for layer in (shared, own, given) for key, value in parse_tags(layer.get("tags", [])).items()
        }
        tags = [*map("=".join, chosen.items()), f"{SUITE}={suite_name}", f"{TEST_SET}={name}"]
        layers = [
            _with_paths(layer, parse_tags(tags), folder)
            for layer, folder in ((shared, path.parent), (own, path.parent), (given, None))
        ]
        fields = {field: value for layer in layers for field, value in layer.items()}
        fields |= {"tags": tags, "systems": [each for layer in layers for each in layer.get("systems", ())]}
        if "name" in given:
            fields["name"] = f"{given['name']}/{name}"
        choices[name] = ScoringChoices(**fields)
    return choices


def fill_in_tags(text: str, tags: Mapping[str, str]) -> str:
    """Put each tag's value in the place of its `{KEY}`."""

    def value(found: re.Match[str]) -> str:
        if found[1] not in tags:
            raise InputError(f"{text} needs the tag {found[1]}. Add --tag {found[1]}=VALUE.")
        return tags[found[1]]

    return re.sub(r"\{([\w-]+)\}", value, text)


def submit_suite(store: Store, requests: Mapping[str, ScoringRequest], on_progress: Callable[[int], None]) -> list[Job]:
    """A job for each test set, or none if one is refused. `on_progress` is told how many pairs have been read."""
    jobs: list[Job] = []
    new: list[Job] = []
    read = 0
    try:
        for test_set, request in requests.items():
            reattaches = request.name and job_named(store, request.name)
            try:
                jobs.append(submit_scoring(store, request, lambda pairs: on_progress(read + pairs)))  # noqa: B023
            except InputError as error:
                raise InputError(f"Test set {test_set!r}: {error}") from None
            new += [] if reattaches else jobs[-1:]
            read += round(jobs[-1].work)
    except (MtscoreError, KeyboardInterrupt):
        with suppress(ServiceError):
            for job in new:
                delete_job(store, job.id)
        raise
    return jobs


def _load(path: Path) -> dict[str, Any]:
    with closing(InputFile(str(path), "utf-8")) as file:
        blocks = list(islice(file.text(), _LARGEST_FILE // BLOCK + 1))
    if len(blocks) > _LARGEST_FILE // BLOCK:
        raise InputError(f"{path} is too large for a suite. Name the TOML file that lists the test sets.")
    if NOT_TEXT in (text := "".join(blocks)):
        line = text.count("\n", 0, text.index(NOT_TEXT)) + 1
        raise InputError(f"{path}, line {line}, is not UTF-8 text. Save the file as UTF-8.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # A huge number and deep nesting raise these, bare.
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def _read_table(table: dict[str, Any], place: str) -> dict[str, Any]:
    """As the command line would give it, with lists of `VALUE` or `KEY=VALUE`."""
    fields: dict[str, Any] = {}
    for key, value in table.items():
        if not (field := _FIELDS.get(key.replace("_", "-"))):
            raise InputError(f"{place}: {unknown_name('key', key, _FIELDS)}")
        if get_origin(ScoringChoices.model_fields[field].annotation) is not list or isinstance(value, list):
            fields[field] = value
        else:
            fields[field] = [f"{name}={item}" for name, item in value.items()] if isinstance(value, dict) else [value]
    try:
        checked = ScoringChoices(**fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{place}: {str(problem['loc'][0]).replace('_', '-')}: {problem['msg']}.") from None
    for path in checked.paths():
        if NOT_TEXT in path:
            raise InputError(f"{place}: {path!r} cannot be a path. Remove its NUL.")
    return fields


def _with_paths(fields: Mapping[str, Any], tags: Mapping[str, str], folder: Path | None) -> dict[str, Any]:
    """With the tags filled in, and starting from `folder` if there is one."""

    def located(field: str, given: str) -> str:
        argument = fill_in_tags(given, tags)
        if folder is None:
            return argument
        name, named, path = argument.partition("=")
        whole, part = (folder / os.path.expanduser(each) for each in (argument, path))  # noqa: PTH111 (never raises)
        return f"{name}={part}" if named and field in _NAMED_PATHS and not os.path.exists(whole) else str(whole)  # noqa: PTH110

    paths = {
        field: located(field, value) if isinstance(value, str) else [located(field, each) for each in value]
        for field, value in fields.items()
        if field in _PATHS
    }
    return {**fields, **paths}

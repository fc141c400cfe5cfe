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
_PATHS = ("systems", "references", "source", "documents", "labels", "combinations")
_ADDED_UP = ("systems", "tags")
_LARGEST_FILE = 1 << 20


def read_suite(path: Path, given: Mapping[str, Any]) -> dict[str, ScoringChoices]:
    """Each test set's choices. `given`, from the command line, overrides a test set, which overrides the file's top."""
    document = _load(path)
    test_sets, suite_name = document.pop(_TEST_SETS, None), str(document.pop("name", path.stem))
    if not (test_sets and isinstance(test_sets, dict) and all(isinstance(each, dict) for each in test_sets.values())):
        raise InputError(f"{path} has no test sets. Begin each with a line such as [{_TEST_SETS}.news].")
    shared, choices = _read_table(document, path, str(path)), {}
    for name, table in test_sets.items():
        place = f"{path}, test set {name!r}"
        own = {"tags": [f"{SUITE}={suite_name}", f"{TEST_SET}={name}"]}
        layers = [shared, _read_table(table, path, place), given, own]
        fields = {field: value for layer in layers for field, value in layer.items()}
        fields |= {field: [each for layer in layers for each in layer.get(field, ())] for field in _ADDED_UP}
        if "name" in given:
            fields["name"] = f"{given['name']}/{name}"
        try:
            unfilled = ScoringChoices(**fields)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"{place}: {str(problem['loc'][0]).replace('_', '-')}: {problem['msg']}.") from None
        tags = parse_tags(unfilled.tags)
        paths = unfilled.model_dump(include=set(_PATHS), exclude_defaults=True)
        choices[name] = unfilled.model_copy(update={field: _fill(each, tags) for field, each in paths.items()})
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


def _read_table(table: dict[str, Any], suite: Path, place: str) -> dict[str, Any]:
    """As the command line would give it: lists of `VALUE` or `KEY=VALUE`, with paths from the working folder."""
    fields: dict[str, Any] = {}
    for key, value in table.items():
        if not (field := _FIELDS.get(key.replace("_", "-"))):
            raise InputError(f"{place}: {unknown_name('key', key, _FIELDS)}")
        is_list = get_origin(ScoringChoices.model_fields[field].annotation) is list

        def plain(item: Any, field: str = field) -> Any:
            if field not in _PATHS or not isinstance(item, str):
                return item
            if NOT_TEXT in item:
                raise InputError(f"{place}: {item!r} cannot be a path. Remove its NUL.")
            return str(suite.parent / os.path.expanduser(item))  # noqa: PTH111 (Path's raises for an unknown user)

        if is_list and isinstance(value, dict):
            fields[field] = [f"{name}={plain(item)}" for name, item in value.items()]
        elif is_list:
            fields[field] = [*map(plain, value if isinstance(value, list) else [value])]
        else:
            fields[field] = plain(value)
    return fields


def _fill(value: str | list[str], tags: Mapping[str, str]) -> str | list[str]:
    return fill_in_tags(value, tags) if isinstance(value, str) else [fill_in_tags(each, tags) for each in value]

"""From the tags that a user gives, or that a job has, to a history."""

from collections.abc import Sequence

from mtscore.corpus.files import check_name
from mtscore.errors import InputError, JobError, unknown_name
from mtscore.jobs.history.table import SUITE, TEST_SET, History, as_number
from mtscore.store.jobs import job_tags
from mtscore.store.schema import Store
from mtscore.store.tagged import find_tagged, read_tagged, values_of_tag


def find_history(store: Store, arguments: Sequence[str], metrics: Sequence[str] = ()) -> History:
    """Each argument is KEY=VALUE to choose jobs, or a bare KEY to run across. A key's values are alternatives."""
    tags: dict[str, list[str]] = {}
    bare: dict[str, None] = {}
    for argument in arguments:
        key, equals, value = check_name("tag", argument).partition("=")
        if not key or (equals and not value):
            raise InputError(f"--tag takes KEY=VALUE, or KEY for all of its values, not {argument!r}.")
        tags.setdefault(key, []).extend([value] if value else [])
        if not value and key != TEST_SET:
            bare[key] = None
    # Several steps are shown side by side, where the newest of them would otherwise hide the rest.
    across = list(bare) or [key for key, values in tags.items() if len(set(values)) > 1 and key != TEST_SET]
    if len(across) > 1:
        raise InputError(f"Scores can run across one tag, not {' and '.join(across)}. Give the others one value each.")
    if not (ids := find_tagged(store, tags)):
        raise InputError(_no_match(store, tags))
    found = read_tagged(store, ids, metrics)
    suites = {job.tags[SUITE] for job in found if SUITE in job.tags and not tags.get(TEST_SET)}
    expected = values_of_tag(store, TEST_SET, {SUITE: suites}) if suites else []
    asked = dict.fromkeys((key, value) for key, values in tags.items() for value in values)
    history = History(found, next(iter(across), None), expected[::-1], asked)
    if not history.rows:
        raise JobError(f"No job with these tags is done yet. See: mtscore status {ids[-1]}")
    return history


def check_metrics(store: Store, history: History, metrics: Sequence[str]) -> None:
    for name in metrics:
        if name not in history.metrics:
            known = History(read_tagged(store, [job.id for job in history.jobs]), history.across).metrics
            raise InputError(unknown_name("metric", name, known))


def _no_match(store: Store, tags: dict[str, list[str]]) -> str:
    for key, values in tags.items():
        if not (known := values_of_tag(store, key)):
            return f"No job in {store.name} has the tag {key!r}. Give it with: mtscore score --tag {key}=VALUE"
        if values and not set(values) & set(known):
            return f"No job has the tag {key}={values[0]}. The latest values are: {', '.join(known[:10])}."
    return "No job has all of these tags at once. Give fewer."


def history_around(store: Store, job_id: int, metrics: Sequence[str]) -> History | None:
    """The trend over one of a job's tags, among the jobs that share its others. Numbers are tried first."""
    tags = {key: value for key, value in job_tags(store, job_id).items() if key != TEST_SET}
    for across in sorted(tags.keys() - {SUITE}, key=lambda key: (as_number(tags[key]) is None, key)):
        ids = find_tagged(store, {key: [] if key == across else [value] for key, value in tags.items()})
        if len((history := History(read_tagged(store, ids, metrics), across)).values) > 1:
            return history
    return None

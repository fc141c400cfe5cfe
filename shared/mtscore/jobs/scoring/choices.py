"""What a user can choose for a scoring job. The command's options and a suite's keys are both these fields."""

from typing import Any

from pydantic import BaseModel, ConfigDict, PositiveInt

from mtscore.corpus.choices import BadLines, Columns, InputFormat
from mtscore.corpus.feed import DOCUMENT
from mtscore.corpus.files import CorpusFiles, check_name
from mtscore.errors import InputError
from mtscore.jobs.scoring.combinations import read_combinations
from mtscore.jobs.scoring.extend import ExtensionRequest
from mtscore.jobs.scoring.submit import ScoringRequest
from mtscore.store.tables import Job

_TEXT_OPTIONS = {"tokenize", "lowercase", "normalize", "smooth", "smooth_value", "single_order"}
_INHERITED = {"references", "source", "documents", "labels", "label_columns", "batch_size", "queues"}
_INHERITED |= {"metrics", "combinations", "language", *_TEXT_OPTIONS}


class ScoringChoices(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    systems: list[str] = []
    references: list[str] = []
    source: str | None = None
    documents: str | None = None
    labels: list[str] = []

    encoding: str = "utf-8"
    bad_lines: BadLines = BadLines.REFUSE
    input_format: InputFormat | None = None
    source_column: str | None = None
    reference_columns: list[str] = []
    output_columns: list[str] = []
    system_column: str | None = None
    segment_column: str | None = None
    label_columns: list[str] = []
    sheet: str | None = None

    metrics: list[str] = []
    combinations: list[str] = []
    queues: list[str] = []
    language: str | None = None
    tokenize: str | None = None
    lowercase: bool | None = None
    normalize: str | None = None
    smooth: str | None = None
    smooth_value: float | None = None
    single_order: bool | None = None

    name: str | None = None
    tags: list[str] = []
    batch_size: PositiveInt | None = None
    strict: bool = False

    def scoring(self) -> ScoringRequest:
        options: dict[str, Any] = self.model_dump(include=_TEXT_OPTIONS, exclude_none=True)
        return ScoringRequest(
            self._files(),
            self.metrics or None,
            self.language,
            options,
            self.batch_size,
            self.name,
            parse_tags(self.tags),
            read_combinations(self.combinations),
            {metric.lower(): queue for metric, queue in _pairs(self.queues, "--queue", "METRIC=QUEUE")},
            self.strict,
        )

    def extension(self, parent: Job) -> ExtensionRequest:
        if given := sorted(_INHERITED & self.model_fields_set):
            raise InputError(
                f"--extend takes the {given[0].replace('_', ' ')} setting from job {parent.id}. "
                "Leave that option out, or score all systems anew."
            )
        return ExtensionRequest(parent, self._files(), self.name, parse_tags(self.tags), self.strict)

    def paths(self) -> list[str]:
        """All that may name an input file."""
        named = [*self.systems, *self.labels, *self.combinations]
        plain = [*self.references, self.source, self.documents, *named, *(each.partition("=")[2] for each in named)]
        return [path for path in plain if path]

    def _files(self) -> CorpusFiles:
        columns = Columns(
            self.source_column,
            self.reference_columns,
            self.output_columns,
            self.system_column,
            self.segment_column,
            self.label_columns,
            self.sheet,
        )
        labels = {DOCUMENT: self.documents} if self.documents else {}
        for key, path in _pairs(self.labels, "--labels", "KEY=FILE"):
            if key in labels:
                raise InputError(f"{labels[key]} and {path} both give the label {key!r}. Keep one of them.")
            labels[key] = path
        reading = self.encoding, columns, self.input_format, self.bad_lines
        return CorpusFiles(self.references, self.systems, self.source, labels, *reading)


def parse_tags(tags: list[str]) -> dict[str, str]:
    parsed: dict[str, str] = {}
    for key, value in _pairs([check_name("tag", tag) for tag in tags], "--tag", "KEY=VALUE"):
        if parsed.setdefault(key, value) != value:
            raise InputError(
                f"The tag {key} is given as both {parsed[key]!r} and {value!r}. A job has one value for each."
            )
    return parsed


def _pairs(arguments: list[str], option: str, form: str) -> list[tuple[str, str]]:
    for argument in arguments:
        if not all(argument.partition("=")):
            raise InputError(f"{option} takes {form}, not {argument!r}.")
    return [argument.partition("=")[::2] for argument in arguments]

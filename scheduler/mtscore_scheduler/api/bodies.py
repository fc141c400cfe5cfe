"""What requests and replies hold. A request has no field for a command, URL or path, and unknown ones are refused."""

from collections.abc import Sized
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from mtscore.corpus.limits import LONGEST_SEGMENT
from mtscore.jobs.translating.gathering import Usage
from mtscore.metrics.options import Normalization, Tokenizer
from mtscore_scheduler.api.guard import too_large

MOST_SEGMENTS, MOST_TO_TRANSLATE, MOST_SYSTEMS, MOST_REFERENCES = 20_000, 1_000, 200, 16


def at_most(limit: int, what: str) -> AfterValidator:
    def check(given: Sized) -> Sized:
        if len(given) > limit:
            raise too_large(f"The request has over {limit:,} {what}.")
        return given

    return AfterValidator(check)


def _listed(given: str | list[Any]) -> list[Any]:
    return [given] if isinstance(given, str) else given


def _by_reference(given: list[Any]) -> list[Any]:
    return [given] if given and isinstance(given[0], str) else given


# Any bound on its length makes pydantic decode a string, and so refuse half of a surrogate pair.
Name = Annotated[str, Field(min_length=1, max_length=200)]
Text = Annotated[str, Field(min_length=0), at_most(LONGEST_SEGMENT, "characters in a segment")]
_SEGMENTS = at_most(MOST_SEGMENTS, "segments")
Texts = Annotated[Text | list[Text], AfterValidator(_listed), _SEGMENTS, Field(description="A sentence, or a list.")]
GappedTexts = Annotated[Text | list[Text | None], AfterValidator(_listed), _SEGMENTS]
References = Annotated[
    Text | list[Text] | list[list[Text]],
    AfterValidator(_listed),
    AfterValidator(_by_reference),
    at_most(MOST_REFERENCES, "references"),
    Field(description="A sentence; a list with one for each segment; or a list of such lists, one per reference."),
]
SelectorName = Annotated[Name | None, Field(description="One of the `selectors` that GET /metrics lists.")]


def _example(**fields: Any) -> ConfigDict:
    return ConfigDict(extra="forbid", json_schema_extra={"examples": [fields]})


class ScoreRequest(BaseModel):
    model_config = _example(hypotheses="The boat left early.", references="The boat left late.")

    hypotheses: Texts
    references: References = []
    source: Annotated[Texts | None, Field(description="For the plugin metrics that need it.")] = None
    metrics: list[Name] = ["bleu", "chrf", "ter"]
    language: Name | None = None
    tokenize: Tokenizer | None = None
    lowercase: bool = False
    normalize: Normalization = Normalization.NFC


class SelectRequest(BaseModel):
    model_config = _example(candidates={"a": "The boat left.", "b": "The ship left.", "c": "A boat left."})

    candidates: Annotated[
        dict[Name, GappedTexts],
        Field(min_length=1, description="By system: a sentence, or a list with null for a missing one."),
        at_most(MOST_SYSTEMS, "systems"),
    ]
    source: Texts | None = None
    references: References = []
    language: Name | None = None
    selector: SelectorName = None


class TranslateRequest(BaseModel):
    model_config = _example(source="The boat left early.", language="en-es")

    source: Annotated[Texts, at_most(MOST_TO_TRANSLATE, "segments to translate")]
    language: Name
    references: References = []
    services: list[Name] = Field([], description="Names of registered services. By default, all for the pair.")
    selector: SelectorName = None
    back: Name | None = Field(None, description="Judge by round trip, back through this registered service.")


class ScoreReply(BaseModel):
    corpus: dict[str, float]
    segments: dict[str, list[float]]
    signatures: dict[str, str]


class Candidate(BaseModel):
    text: str
    scores: dict[str, float]


class Choice(BaseModel):
    text: str | None = Field(description="Null where there was no output to choose.")
    system: str | None
    rule: str | None
    quality: float | None = Field(description="Normalised: above 1 is better than the other outputs.")
    candidates: dict[str, Candidate]


class SelectReply(BaseModel):
    choices: list[Choice] = Field(description="One for each segment.")


class TranslateReply(SelectReply):
    services: list[Usage]
    back: Usage | None


class ServiceEntry(BaseModel):
    name: str
    kind: str
    languages: list[str] = Field(description="Empty for any pair.")
    model: str | None


class ServicesReply(BaseModel):
    services: list[ServiceEntry]


class MetricEntry(BaseModel):
    name: str
    higher_is_better: bool
    needs_references: bool
    needs_source: bool = False


class MetricsReply(BaseModel):
    metrics: list[MetricEntry]
    selectors: list[str]


class JobStatus(BaseModel):
    job: int
    name: str | None
    kind: str
    state: str
    progress: float = Field(description="From 0 to 1.")
    error: str | None


class Refusal(BaseModel):
    detail: str

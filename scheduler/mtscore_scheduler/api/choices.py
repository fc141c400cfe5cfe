"""Picks as a reply."""

import math
from collections.abc import Mapping, Sized

from mtscore.errors import InputError
from mtscore.selection import NO_WINNER, Selector
from mtscore.selection.services.contest import Contest
from mtscore_scheduler.api.bodies import Candidate, Choice


def check_aligned(columns: Mapping[str, Sized], references: list[list[str]]) -> None:
    named = {**columns, **{f"references[{index}]": lines for index, lines in enumerate(references)}}
    (first, expected), *others = ((name, len(lines)) for name, lines in named.items())
    if not expected:
        raise InputError(f"{first} is empty. Give a sentence, or a list of them.")
    for name, count in others:
        if count != expected:
            raise InputError(f"{name} has {count:,} segments but {first} has {expected:,}. Give one for each segment.")


def choose(contest: Contest, selector: Selector) -> list[Choice]:
    scores = contest.complete(contest.measure(selector))
    picks, systems = contest.pick(selector, scores), list(contest.outputs)
    listed = {metric: values.tolist() for metric, values in scores.items()}

    def candidate(segment: int, system: int, text: str) -> Candidate:
        found = {metric: values[segment][system] for metric, values in listed.items()}
        return Candidate(text=text, scores={metric: score for metric, score in found.items() if not math.isnan(score)})

    choices = []
    for segment, (winner, quality) in enumerate(zip(picks.winners.tolist(), picks.quality.tolist(), strict=True)):
        if winner == NO_WINNER:
            choices.append(Choice(text=None, system=None, rule=None, quality=None, candidates={}))
            continue
        texts = enumerate(lines[segment] for lines in contest.outputs.values())
        candidates = {systems[at]: candidate(segment, at, text) for at, text in texts if text is not None}
        choices.append(
            Choice(
                text=candidates[systems[winner]].text,
                system=systems[winner],
                rule=picks.rule(segment),
                quality=None if math.isnan(quality) else quality,
                candidates=candidates,
            )
        )
    return choices

"""Discounted cumulative gain: how well scores order the rated systems of each unit."""

import numpy as np

from mtscore.combination.features import Doubles, Integers


def _tie_spans(scores: Doubles) -> tuple[Integers, Integers]:
    """For each score, how many in its row are higher, and how many are at least as high. NaN ranks last."""
    order = np.argsort(-scores, axis=1)
    ranked = np.take_along_axis(scores, order, axis=1)
    places = np.arange(scores.shape[1])
    opens = np.ones(scores.shape, bool)
    opens[:, 1:] = ranked[:, 1:] != ranked[:, :-1]
    starts = np.maximum.accumulate(np.where(opens, places, 0), axis=1)
    closes = np.roll(opens, -1, axis=1)
    ends = np.minimum.accumulate(np.where(closes, places + 1, len(places))[:, ::-1], axis=1)[:, ::-1]
    restore = np.argsort(order, axis=1)
    return np.take_along_axis(starts, restore, axis=1), np.take_along_axis(ends, restore, axis=1)


def relevance(human: Doubles) -> Doubles:
    """k for the best of k rated systems and 1 for the worst, ties sharing their mean. NaN where unrated."""
    rated = ~np.isnan(human)
    start, end = _tie_spans(human)
    return np.where(rated, rated.sum(axis=1, keepdims=True) - (start + end - 1) / 2, np.nan)


def dcg(relevances: Doubles, scores: Doubles) -> Doubles:
    """Per unit, Σ relevance / ln(place + 1), averaged over the orders that tied scores allow."""
    start, end = _tie_spans(np.where(np.isnan(relevances), np.nan, scores))
    discounts = np.concatenate([[0], np.cumsum(1 / np.log(np.arange(scores.shape[1]) + 2))])
    gains: Doubles = np.nansum(relevances * (discounts[end] - discounts[start]) / (end - start), axis=1)
    return gains


def times_best(gains: Doubles) -> Integers:
    """From DCGs of units by methods, how often each method is best. A tie is credited to all."""
    counts: Integers = np.isclose(gains, gains.max(axis=1, keepdims=True), rtol=1e-12, atol=0).sum(axis=0)
    return counts


def room_for_improvement(gains: Doubles, ideal: Doubles) -> float:
    """The mean ideal DCG less the best method's mean."""
    return max(0.0, float(ideal.mean() - gains.mean(axis=0).max()))

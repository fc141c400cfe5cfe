from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtscore.combination.grid import Grid, GridPoint, best_point
from mtscore.combination.search import GridSearch
from mtscore.errors import InputError

STEPS = {2: [1, 0.3, 0.01], 3: [0.5, 0.1, 0.04], 4: [0.5, 0.1], 5: [1, 0.2], 6: [0.25], 7: [0.5], 8: [0.5]}


def brute_force(differences, grid):
    points = np.array([p for p in product(range(grid.lowest, grid.highest + 1), repeat=differences.shape[1]) if any(p)])
    counts = (points @ differences.T > 0).sum(axis=1)
    return GridPoint(counts.max(), points[counts.argmax()].tolist())


@st.composite
def problems(draw):
    metrics = draw(st.integers(2, 8))
    small = st.integers(-3, 3)
    # The last kind cancels to within what float32 cannot see.
    nearly_tied = st.builds(lambda large, slight: large * 10**9 + slight, small, small)
    values = draw(st.sampled_from([small, st.integers(-(10**6), 10**6), nearly_tied]))
    rows = draw(st.lists(st.lists(values, min_size=metrics, max_size=metrics), min_size=1, max_size=40))
    return np.array(rows), Grid(draw(st.sampled_from(STEPS[metrics])), draw(st.sampled_from([0, 0, 0.01, 0.45])))


@settings(max_examples=500)
@given(problems(), st.integers(1, 9), st.booleans())
def test_any_number_of_shards_equals_brute_force(problem, shards, climb):
    differences, grid = problem
    search = GridSearch(differences, grid)
    corner = GridPoint(int((differences.sum(axis=1) > 0).sum()), [grid.highest] * differences.shape[1])
    start = search.incumbent() if climb else corner
    assert best_point(search.shard(start, shard, shards) for shard in range(shards)) == brute_force(differences, grid)


@pytest.mark.parametrize(("metrics", "step"), [(2, 0.01), (3, 0.04), (4, 0.1), (5, 0.2), (8, 0.5)])
def test_enough_inequalities_to_be_thinned_many_times(metrics, step):
    differences = np.random.default_rng(metrics).integers(-1000, 1000, (1500, metrics))
    search, expected = GridSearch(differences, Grid(step)), brute_force(differences, Grid(step))
    for shards in (1, 50):
        assert best_point(search.shard(GridPoint(-1, [1] * metrics), k, shards) for k in range(shards)) == expected


@pytest.mark.parametrize(("step", "least"), [(0, 0), (2, 0), (np.nan, 0), (0.00015, 0), (0.1, -1), (0.3, 0.95)])
def test_a_bad_grid_is_refused(step, least):
    with pytest.raises(InputError, match=r"[Gg]ive one from"):
        Grid(step, least)

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from models.errors import BadInput, TooLarge
from models.scanning import cloud
from models.scanning.cloud import Chunk, thin

SITE = np.array([512_345.0, 6_123_456.0, 40.0])


@given(st.integers(0, 1000), st.integers(1, 12))
def test_thinning_keeps_the_count_and_the_centre_however_it_is_chunked(seed, parts):
    points = np.random.default_rng(seed).random((600, 3)) * 0.4 + SITE
    thinned = thin(map(Chunk, np.array_split(points, parts)))
    assert thinned.count == thinned.weights.sum() == 600
    assert len(thinned.points) == len(thin([Chunk(points)]).points)
    centre = np.average(thinned.points, axis=0, weights=thinned.weights) + thinned.origin
    assert centre == approx(points.mean(axis=0), abs=1e-6)


def test_memory_does_not_follow_the_number_of_points():
    def peak(chunks):
        random = np.random.default_rng(0)
        tracemalloc.start()
        thin(Chunk(random.random((20_000, 3)) * [4, 4, 0]) for _ in range(chunks))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(40) < 1.3 * peak(4)


def test_points_without_coordinates_or_far_away_are_counted_out():
    points = np.vstack([np.eye(3), np.eye(3) * 2, [np.nan, 0, 0], [np.inf, 0, 0], [1e30, 0, 0]])
    thinned = thin([Chunk(points)])
    assert len(thinned.points) == 6
    assert thinned.notes[0].startswith("3 points were left out")


@pytest.mark.parametrize("chunks", [[], [np.empty((0, 3))], [np.full((2, 3), np.nan)]])
def test_an_empty_cloud(chunks):
    with pytest.raises(BadInput, match="empty"):
        thin(map(Chunk, chunks))


def test_too_much_surface_is_refused_before_the_rest_is_read(monkeypatch):
    monkeypatch.setattr(cloud, "MAX_CELLS", 1000)
    chunks = (Chunk(np.random.default_rng(seed).random((600, 3)) * 9) for seed in range(50))
    with pytest.raises(TooLarge, match="surface"):
        thin(chunks)
    assert len(list(chunks)) > 45

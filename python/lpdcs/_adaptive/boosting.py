"""The boosted trees of `pool="auto"`: LightGBM trains them, and the engine runs them."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from .._pools.readers.boosters import lightgbm_scores
from .._pools.readers.forms import Form
from .._runtime import Run
from .._types import Array, Floats

# With fewer rows the local experts do as well alone, in a tenth of the time.
FEWEST_ROWS = 750
# Each class needs a tree in every round.
_MOST_CLASSES = 100
_FEWEST_ROWS_OF_A_CLASS = 20
# LightGBM bins all features in one call, which Ctrl-C has to wait for.
_MOST_FEATURES = 2000
_MOST_ROUNDS = 600
_ROUNDS_PER_CHECK = 4
# Trees that will not come below this multiple of the other experts' loss, plus the margin, are
# given up.
_HOPELESS_RATIO, _HOPELESS_MARGIN = 1.4, 0.003
_CHECKS_BEFORE_GIVING_UP = 5
# Per row. Halving a loss that is far below this is worth nothing to anyone.
_SMALL_LOSS = 0.01
# One thread for each fold, so that no result depends on n_jobs, and OpenMP starts no team that a
# forked process would wait for.
_REPRODUCIBLE = {"num_threads": 1, "verbosity": -1, "deterministic": True, "force_col_wise": True}


class Lesson(NamedTuple):
    """What the trees learn from: the struct of this name in `lpdcs/host.hpp`."""

    points: Floats
    outputs: int
    targets: Floats
    weights: Floats
    folds: Array
    fold_count: int
    loss: float


class _Recipe(NamedTuple):
    settings: dict[str, Any]
    # Training ends after `patience` rounds that each gain less than this share of the loss.
    least_gain: float
    patience: int


def _recipe(lesson: Lesson, seed: int) -> _Recipe:
    (rows, width), outputs = lesson.points.shape, lesson.outputs
    # A split's cost grows with the bins of all features that it may use.
    is_coarse = rows < 2000 or width > 100
    most_features = max(8 / width**0.5, 0.2)
    # More rows bear more leaves, and show smaller gains.
    growth = max(rows / 8000, 1) ** 0.5
    shared = _REPRODUCIBLE | {
        "seed": seed % 2**31,
        "min_data_in_bin": 1,
        "feature_pre_filter": False,
    }
    if outputs == 1:
        # These trees only correct the trend, and local experts correct them, so coarse steps do.
        own = {
            "objective": "l2",
            "learning_rate": 0.2 if rows < 50_000 else 0.1,
            "num_leaves": min(round(14 * growth), 127),
            "min_data_in_leaf": 10,
            "lambda_l2": 10,
            "feature_fraction": min(most_features, 0.9),
            "max_bin": 63 if is_coarse else 127 if rows < 50_000 else 255,
        }
        return _Recipe(shared | own, least_gain=5e-4 / growth, patience=8)
    trees = 1 if outputs == 2 else outputs
    own = {
        "objective": "binary" if outputs == 2 else "multiclass",
        "num_class": trees,
        "learning_rate": 0.1 if outputs < 6 else 0.2,
        "num_leaves": min(round(16 * growth), 127),
        "min_data_in_leaf": 5,
        "min_sum_hessian_in_leaf": 0.01,
        # The less noise there is, the less a leaf needs to be shrunk.
        "lambda_l2": float(np.clip(6 * lesson.loss, 0.2, 3)),
        "max_delta_step": 2,
        "feature_fraction": min(most_features, 0.7),
        "max_bin": 63 if is_coarse else 255,
    }
    return _Recipe(shared | own, least_gain=1e-4 * trees / growth, patience=12)


@contextmanager
def _mapper(threads: int) -> Iterator[Callable[..., Iterator[Any]]]:
    if threads == 1:
        yield map
        return
    import lightgbm

    def quieten() -> None:  # LightGBM keeps its verbosity per thread.
        lightgbm.Dataset(np.zeros((1, 1)), params=_REPRODUCIBLE).construct()

    with ThreadPoolExecutor(threads, initializer=quieten) as executor:
        yield executor.map


def _is_hopeless(losses: list[float], lesson: Lesson) -> bool:
    """Whether costly trees would stay far behind, even at their pace for twice as long again."""
    if lesson.outputs <= 2 or len(losses) < _CHECKS_BEFORE_GIVING_UP:
        return False
    hope = losses[-1] - 2 * len(losses) * (losses[-2] - losses[-1])
    return min(hope, *losses) > _HOPELESS_RATIO * lesson.loss + _HOPELESS_MARGIN


def _held_out_loss(booster: Any) -> float:
    return float(booster.eval_valid()[0][2])


def _train(boosters: list[Any], lesson: Lesson, recipe: _Recipe, run: Run) -> int:
    """Grow all folds' models in step, and return the number of rounds that served them best."""
    best, lowest, losses = 0, np.inf, list[float]()
    with _mapper(min(run.threads, len(boosters))) as each:
        for done in range(1, _MOST_ROUNDS + 1):
            list(each(lambda booster: booster.update(), boosters))
            if run.progress:
                run.progress("boosting", done, _MOST_ROUNDS)
            if done % _ROUNDS_PER_CHECK:
                continue
            losses.append(loss := float(np.mean([*map(_held_out_loss, boosters)])))
            if _is_hopeless(losses, lesson):
                return 0
            if loss < lowest - recipe.least_gain * (done - best) * (loss + _SMALL_LOSS):
                best, lowest = done, loss
            elif done - best >= recipe.patience:
                break
    return best


def _as_form(booster: Any, outputs: int) -> Form:
    (trees,), _ = lightgbm_scores(booster)
    if outputs == 2:  # The first class's log odds are zero.
        trees |= {"biases": np.zeros(2), "trees": [{**own, "output": 1} for own in trees["trees"]]}
    return trees


def boost(lesson: Lesson, seed: int, run: Run) -> dict[str, Any]:
    """The engine's record of a model for each fold, or of none where trees would not pay."""
    points, outputs, targets, weights, folds, fold_count, _ = lesson
    fewest = max(FEWEST_ROWS, _FEWEST_ROWS_OF_A_CLASS * outputs)
    is_too_large = outputs > _MOST_CLASSES or points.shape[1] > _MOST_FEATURES
    if len(points) < fewest or is_too_large or np.ptp(targets) == 0:
        return {}
    import lightgbm

    recipe = _recipe(lesson, seed)
    rows = lightgbm.Dataset(points, targets, weight=weights, params=recipe.settings)
    boosters = []
    for fold in range(fold_count):
        taught, held = (np.flatnonzero(side).tolist() for side in (folds != fold, folds == fold))
        booster = lightgbm.Booster(recipe.settings, rows.subset(taught))
        boosters.append(booster.add_valid(rows.subset(held), "held out"))
    rounds = _train(boosters, lesson, recipe, run)
    if rounds == 0:
        return {}
    for booster in boosters:
        booster.best_iteration = rounds
    return {
        "folds": [_as_form(booster, outputs) for booster in boosters],
        "gains": sum(booster.feature_importance("gain") for booster in boosters),
    }

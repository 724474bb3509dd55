"""The methods that learn what makes a member competent."""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from .._parameters import ENGINE, param, with_parameters
from .._pools.training import is_fitted, own_copy, seeded
from .._runtime import Host
from .._types import Array, Floats
from .methods import ThresholdSelector


@with_parameters
class MetaSelector(ThresholdSelector):
    """A method whose competence is a meta-classifier's probability that a member is right."""

    _: KW_ONLY
    Kp: int = param(
        default=ENGINE, doc="How many rows with similar output profiles describe a member."
    )
    Hc: float = param(
        default=ENGINE,
        doc="""The meta-classifier trains on the rows where the pool's largest vote share is below
        this. If those rows do not show both hits and misses, it trains on all rows.""",
    )


@with_parameters
class METADES(MetaSelector):
    """META-DES (Cruz et al., 2015).

    A meta-classifier learns to predict whether a member is right, from how it does near the query
    and on rows with similar output profiles. Members that it rates above one half vote.
    """

    _method = "meta-des"

    _: KW_ONLY
    meta_classifier: Any = param(
        default=ENGINE,
        doc="""Naive Bayes inside the engine: "gaussian", or "multinomial" on binned meta-features.
        Or a classifier with `predict_proba`, cloned and trained unless it is fitted.""",
    )

    def _options(self) -> dict[str, Any]:
        options = super()._options()
        if not isinstance(self.meta_classifier, str):
            del options["meta_classifier"]
        return options

    def _fit_callbacks(self, seed: int) -> Host:
        given = self.meta_classifier
        if given is None or isinstance(given, str):
            return {}
        if not hasattr(given, "predict_proba"):
            raise TypeError(f"meta_classifier must have predict_proba, unlike {given!r}")

        def train_meta(features: Floats, correct: Array) -> None:
            from sklearn.dummy import DummyClassifier

            if is_fitted(given, features):
                self.meta_classifier_ = own_copy(given)
            else:
                # Most classifiers refuse a target of one value.
                self.meta_classifier_ = (
                    seeded(given, seed) if np.ptp(correct) else DummyClassifier()
                )
                self.meta_classifier_.fit(features, correct)

        return {"train_meta": train_meta}

    def _query_callbacks(self) -> Host:
        if not hasattr(self, "meta_classifier_"):
            return {}

        def score_meta(features: Floats) -> Any:
            fitted = self.meta_classifier_
            return fitted.predict_proba(features) @ (np.asarray(fitted.classes_) == 1)

        return {"score_meta": score_meta}


@with_parameters
class METADESOracle(MetaSelector):
    """META-DES.Oracle (Cruz, Sabourin and Cavalcanti, 2017).

    META-DES with fifteen kinds of meta-feature, of which a binary particle swarm keeps those that
    bring the meta-classifier closest to the Oracle.
    """

    _method = "meta-des-oracle"

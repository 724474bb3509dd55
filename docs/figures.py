"""Redraws the pictures in docs/images."""

from pathlib import Path

import lpdcs
import numpy as np
from lpdcs.plot import HardnessAccuracyDisplay, HardnessDisplay, LocalPoolDisplay
from sklearn.linear_model import LogisticRegression

IMAGES = Path(__file__).parent / "images"

X, y = lpdcs.datasets.make_p2(900, random_state=0)
model = lpdcs.LocalPoolClassifier().fit(X, y)
HardnessDisplay.from_estimator(model, X, y).figure_.savefig(IMAGES / "hardness.png", dpi=90)

Q, truth = lpdcs.datasets.make_p2(3000, random_state=1)
contested = Q[np.isclose(model.predict_proba(Q).max(axis=1), 5 / 7)][0]
display = LocalPoolDisplay.from_estimator(model, X, y, contested)
display.figure_.savefig(IMAGES / "local-pool.png", dpi=80)

Q += np.random.default_rng(0).normal(scale=0.02, size=Q.shape)
display = HardnessAccuracyDisplay.from_estimator(model, Q, truth)
HardnessAccuracyDisplay.from_estimator(LogisticRegression().fit(X, y), Q, truth, ax=display.ax_)
display.figure_.savefig(IMAGES / "accuracy.png", dpi=90)

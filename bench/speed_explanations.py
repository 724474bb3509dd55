"""Contributions beside the shap package's model-agnostic explainers, on the same model."""

import time

import lpdcs
import numpy as np
import shap
from harness import Table, holdouts, times

QUERIES = 20
MODELS = {
    "Adaptive": lpdcs.AdaptiveLocalPoolClassifier(),
    "Local pool": lpdcs.LocalPoolClassifier(),
    "FIRE-DES++": lpdcs.FireDESClassifier(random_state=0),
}


def timed(call, Q):
    """The result, and the processor seconds a row. shap compiles itself during its first call."""
    call(Q[:1])
    start = time.process_time()
    result = call(Q)
    return result, (time.process_time() - start) / len(Q)


def compare(model, X, Q):
    """shap has its defaults, and its usual background of 100 rows."""
    background = shap.sample(X, 100, random_state=0)
    usual = shap.Explainer(model.predict_proba, background, seed=0)
    kernel = shap.KernelExplainer(model.predict_proba, background)
    records, ours = timed(lambda Q: model.explain(Q, contributions=True), Q)
    theirs, by_usual = timed(lambda Q: usual(Q, silent=True).values, Q)
    _, by_kernel = timed(lambda Q: kernel.shap_values(Q, silent=True), Q[:5])

    shares = np.array([[*why.contributions.values()] for why in records])
    theirs = theirs[np.arange(len(Q)), :, model.predict_proba(Q).argmax(axis=1)]
    correlation = np.corrcoef(shares.ravel(), theirs.ravel())[0, 1]
    gap = 100 * np.abs(shares - theirs).mean()
    ratios = times(by_usual / ours), times(by_kernel / ours)
    return 1e3 * ours, *ratios, f"{correlation:.3f}", f"{gap:.1f}"


def explanations(data):
    table = Table(
        "Contributions",
        *("Data", "Model", "ms a row", "`shap.Explainer`", "`KernelExplainer`"),
        *("Correlation", "Mean gap, points"),
    )
    for name in ("blood", "pima", "german", "sonar"):
        X, y, Q, _ = next(holdouts(data / "local-pool" / f"{name}.csv"))
        for title, model in MODELS.items():
            about = f"{name}, {X.shape[1]} columns"
            table.row(about, title, *compare(model.fit(X, y), X, Q[:QUERIES]))

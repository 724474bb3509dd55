"""Classify the Wisconsin breast cancer data that ships with scikit-learn, beside k-NN."""

from timeit import repeat

import lpdcs
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale


def microseconds_per_row(model, batches):
    rows = sum(map(len, batches))
    return 1e6 * min(repeat(lambda: [model.predict(b) for b in batches], number=1)) / rows


X, y = load_breast_cancer(return_X_y=True)
train, queries = scale(X)[::2], scale(X)[1::2]
print(f"{len(X)} rows, {X.shape[1]} features; {lpdcs.active_kernel()} kernel\n")
print(f"{'':30}{'5-fold accuracy':>16}{'batch, µs/row':>16}{'one row, µs':>14}")
for model in (
    KNeighborsClassifier(7),
    lpdcs.LocalPoolClassifier(),
    lpdcs.FireDESClassifier(random_state=0),
    lpdcs.AdaptiveLocalPoolClassifier(),
):
    accuracy = cross_val_score(make_pipeline(StandardScaler(), model), X, y).mean()
    model.fit(train, y[::2])
    batch = microseconds_per_row(model, [queries])
    alone = microseconds_per_row(model, list(queries[:, None]))
    print(f"{type(model).__name__:30}{accuracy:16.1%}{batch:16.2f}{alone:14.1f}")

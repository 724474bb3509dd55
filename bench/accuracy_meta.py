"""META-DES's two built-in meta-classifiers on real tables: python bench/accuracy_meta.py DATA."""

import lpdcs
import numpy as np
import pandas as pd
from harness import Table, main
from sklearn.model_selection import ShuffleSplit

KINDS = ["multinomial", "gaussian"]
MOST_ROWS = 6000


def scores(path):
    """The default pool, which selects on its own rows; then a third of them held back."""
    table = pd.read_csv(path)
    table = table.sample(min(len(table), MOST_ROWS), random_state=0)
    X, y = table.iloc[:, :-1], table.iloc[:, -1].to_numpy()
    for seed, (train, test) in enumerate(ShuffleSplit(5, test_size=0.25, random_state=0).split(X)):
        row = []
        for for_pool, dsel in ((train, train), np.split(train, [2 * len(train) // 3])):
            pool = lpdcs.PerceptronPool(random_state=seed).fit(X.iloc[for_pool], y[for_pool])
            for kind in KINDS:
                model = lpdcs.METADES(pool, meta_classifier=kind).fit(X.iloc[dsel], y[dsel])
                row.append(100 * model.score(X.iloc[test], y[test]))
        yield row


def meta_classifiers(data):
    table = Table("META-DES, accuracy", "Table", *KINDS, *(f"{kind}, held back" for kind in KINDS))
    means = []
    for path in sorted((data / "tables" / "classification").glob("*.csv.gz")):
        means.append(np.mean(list(scores(path)), axis=0))
        table.row(path.name.partition(".")[0], *(f"{value:.2f}" for value in means[-1]))
    table.row("Mean", *(f"{value:.2f}" for value in np.mean(means, axis=0)))
    table.row("Tables won", *np.sum(np.array(means) > np.array(means)[:, [1, 0, 3, 2]], axis=0))


if __name__ == "__main__":
    main(__doc__, [meta_classifiers])

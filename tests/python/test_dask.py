import dask.array as da
import joblib
import lpdcs
import numpy as np
from distributed import Client, LocalCluster
from lpdcs._runtime import thread_count
from numpy.testing import assert_array_equal
from support import Arrivals, overlapping


def predict_block(block, parcel):
    return parcel.model.predict(block)


def test_a_scattered_model_reaches_each_worker_once():
    X, y, Q = overlapping(queries=2000)
    model = lpdcs.FireDESClassifier(random_state=0).fit(X, y)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        sent = client.scatter(Arrivals(model), broadcast=True, hash=False)
        rows = da.from_array(Q, chunks=(100, -1))
        labels = rows.map_blocks(predict_block, sent, drop_axis=1, meta=np.empty(0, int))
        assert_array_equal(labels.compute(), model.predict(Q))
        assert list(client.run(Arrivals.so_far).values()) == [1, 1]

        # Each task has one of the cluster's threads, not all of them.
        with joblib.parallel_config(backend="dask"):
            tasks = (joblib.delayed(thread_count)(n_jobs) for n_jobs in (None, -1, 3))
            assert joblib.Parallel(n_jobs=-1)(tasks) == [1, 1, 3]
            assert thread_count(None) == 1

"""What a model does to the process around it: signals, forks, threads and memory."""

import multiprocessing
import sys
import textwrap
import threading

import lpdcs
import numpy as np
import pytest
from joblib import Parallel, cpu_count, delayed, parallel_config
from lpdcs._runtime import thread_count
from support import overlapping, run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and forks")

PRELUDE = """
import os, resource, signal, numpy as np, lpdcs
rng = np.random.default_rng(0)
X = rng.normal(size=(2000, 5))
y = X[:, 0] + rng.normal(size=2000) > 0

def memory(field):
    status = dict(line.split(":") for line in open("/proc/self/status"))
    return 1024 * int(status[field].split()[0])

def forget_peak():
    open("/proc/self/clear_refs", "w").write("5")
"""
MODELS = ["LocalPoolClassifier", "AdaptiveLocalPoolClassifier", "FireDESClassifier"]


def run(source):
    return run_python(PRELUDE + textwrap.dedent(source))


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    "endless",
    ["model.fit(wide, wide[:, 0] > 0)", "model.predict(np.broadcast_to(X[0], (10**9, 5)))"],
)
def test_ctrl_c_stops_the_call_and_keeps_the_model(endless, n_jobs):
    # Either call would outlast the subprocess's time limit.
    assert (
        run(f"""
        model = lpdcs.LocalPoolClassifier(k=300, n_jobs={n_jobs}).fit(X, y)
        before, wide = model.predict_proba(X[:9]), rng.random((1_500_000, 40), np.float32)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        try:
            {endless}
        except KeyboardInterrupt:
            print((model.predict_proba(X[:9]) == before).all())
    """)
        == "True"
    )


def test_a_daemon_thread_does_not_spoil_the_exit():
    assert (
        run("""
        import threading, time
        model = lpdcs.LocalPoolClassifier().fit(X, y)
        def serve(Q):
            while True:
                model.predict(Q)
        for Q in (X[:50], np.tile(X, (200, 1))):
            threading.Thread(target=serve, args=[Q], daemon=True).start()
        time.sleep(0.2)
        print("done")
    """)
        == "done"
    )


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_nor_does_one_inside_a_python_member(n_jobs):
    source = f"""
        import threading, time
        from sklearn.neighbors import NearestCentroid
        model = lpdcs.KNORAU([NearestCentroid()] * 2, n_jobs={n_jobs}).fit(X, y)
        def serve(Q):
            while True:
                model.predict(Q)
        for Q in (X, np.tile(X, (20, 1))):
            threading.Thread(target=serve, args=[Q], daemon=True).start()
        time.sleep(0.2)
        print("done")
    """
    assert run(source) == "done"


def test_a_refit_does_not_reach_a_batch_in_flight():
    X, y, Q = overlapping()

    def rule(regions):
        if not refitted:
            refitted.append(model.fit(X, np.array(["a", "b"])[1 - y]))
        return regions.hits.mean(axis=1)

    refitted, names = [None], np.array(["ham", "spam"])
    model = lpdcs.CustomSelection(competence=rule, random_state=0).fit(X, names[y])
    expected = model.predict(Q)
    refitted.clear()
    assert np.array_equal(model.predict(Q), expected)
    assert model.classes_.tolist() == ["a", "b"]


class NeverTrained(lpdcs.PerceptronPool):
    def _train(self, *_):
        raise AssertionError


@pytest.mark.parametrize(
    ("model", "limit"),
    [
        (lpdcs.KNOP(NeverTrained()), "output profiles"),
        (lpdcs.METADES(NeverTrained(2), k=1000), "meta-features"),
        (lpdcs.OLA(NeverTrained(10_000)), "members times classes"),
        (lpdcs.OLA(NeverTrained(), k=0), "k must be"),
    ],
)
def test_limits_are_refused_before_the_pool_is_trained(model, limit):
    with pytest.raises(ValueError, match=limit):
        model.fit(np.zeros((1100, 1)), np.arange(1100))


def test_fork_after_a_threaded_call():
    assert (
        run(f"""
        models = [getattr(lpdcs, name)(n_jobs=2).fit(X, y) for name in {MODELS}]
        before = [model.predict(X) for model in models]
        if os.fork() == 0:
            os._exit(int(not np.array_equal([model.predict(X) for model in models], before)))
        print(os.wait()[1])
    """)
        == "0"
    )


@pytest.mark.parametrize("name", MODELS)
def test_an_oversized_fit_raises_memory_error(name):
    assert (
        run(f"""
        model = lpdcs.{name}(n_jobs=2).fit(X, y)
        big = np.broadcast_to(rng.random((2_000_000, 1)), (2_000_000, 20))
        labels, failures = big[:, 0] > 0.5, 0
        for room in (30, 100, 250):
            limit = memory("VmSize") + room * 2**20
            resource.setrlimit(resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
            try:
                model.fit(big, labels)
            except MemoryError:
                failures += 1
        print(failures, len(model.predict(X)))
    """)
        == "3 2000"
    )


@pytest.mark.parametrize("name", [*MODELS, "RRC", "METADES"])
def test_memory_does_not_grow_with_the_batch(name):
    grown = run(f"""
        model, Q = lpdcs.{name}().fit(X[:300], y[:300]), rng.random((1_000_000, 5), np.float32)
        model.predict(Q[:1000])
        forget_peak()
        before = memory("VmRSS")
        model.predict(Q)
        print(memory("VmHWM") - before)
    """)
    # The output, as indices and then as labels, is 3 MB.
    assert int(grown) < 8e6


def test_a_model_is_not_much_larger_than_its_data():
    held = run("""
        import ctypes
        X = rng.normal(size=(300_000, 16)) * 0.5 ** np.arange(16)
        y, before = X[:, 0] > 0, memory("VmRSS")
        model = lpdcs.LocalPoolClassifier(scale=False).fit(X, y)
        ctypes.CDLL(None).malloc_trim(0)
        print((memory("VmRSS") - before) / X.nbytes)
    """)
    assert float(held) < 3


def test_one_row_calls_leak_nothing():
    grown = run(f"""
        models = [getattr(lpdcs, name)().fit(X[:20], y[:20]) for name in {MODELS}]
        row, batch = X[0], X[:1]
        def calls(count):
            for _ in range(count // 1000):
                for _ in range(1000):
                    models[0].predict_one(row)
                for model in models * 5:
                    model.predict(batch), model.predict_proba(batch), model.explain(batch)
        calls(10_000)
        before = memory("VmRSS")
        calls(10_000_000)
        print(memory("VmRSS") - before)
    """)
    assert int(grown) < 1e6


def test_changing_n_jobs_takes_effect():
    X, y, Q = overlapping(queries=100_000)
    seen = set()

    def rule(regions):
        seen.add(threading.get_ident())
        return regions.hits.mean(axis=1)

    model = lpdcs.CustomSelection(competence=rule, random_state=0).fit(X, y)
    alone = model.predict(Q)
    assert len(seen) == 1
    assert np.array_equal(model.set_params(n_jobs=3).predict(Q), alone)
    assert len(seen) > 1


def test_workers_do_not_oversubscribe():
    assert thread_count(-1) == cpu_count()
    assert sum(Parallel(2)(delayed(thread_count)(-1) for _ in range(2))) <= max(cpu_count(), 2)


def test_a_pool_of_processes_keeps_the_threads_that_were_asked_for():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(thread_count, [None, 2]) == [1, 2]
    with parallel_config(n_jobs=2):
        assert thread_count(None) == 2


def test_verbose_shows_a_bar(make_classifier, capsys):
    X, y, Q = overlapping()
    make_classifier().fit(X, y).predict(Q)
    assert not capsys.readouterr().err
    model = make_classifier(verbose=True).fit(X, y)
    assert "100%" in capsys.readouterr().err
    model.predict(Q)
    assert "predicting: 100%" in capsys.readouterr().err

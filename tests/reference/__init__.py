"""Plain, slow NumPy versions of the engine's algorithms, which the tests compare it with."""

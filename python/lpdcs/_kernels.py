from . import _core


def available_kernels() -> list[str]:
    """The SIMD kernels that this processor can run, fastest first. All give the same results."""
    return _core.available_kernels()


def active_kernel() -> str:
    """The kernel in use: the fastest, unless `use_kernel` chose another."""
    return _core.active_kernel()


def use_kernel(name: str) -> None:
    """Switch the whole process to one of `available_kernels`, for tests and benchmarks."""
    _core.use_kernel(name)

"""Speed beside each peer, in one run and on one thread. A ratio above 1 means lpdcs is faster."""

import warnings

import lpdcs
from harness import main, shim_deslib
from speed_classifiers import adaptive, local_pool
from speed_explanations import explanations
from speed_growth import growth, threads
from speed_members import mixed, trees
from speed_neighbors import neighbors
from speed_selection import methods, pools, selection
from speed_shapes import interfaces, shapes
from speed_tables import tables
from speed_width import width
from threadpoolctl import threadpool_info, threadpool_limits

if __name__ == "__main__":
    shim_deslib()
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    blas = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    print(f"Kernel: {lpdcs.active_kernel()}. The peers' BLAS: {', '.join(sorted(blas))}.")
    sections = [neighbors, local_pool, adaptive, selection, methods, mixed, trees, pools]
    main(__doc__, [*sections, explanations, tables, interfaces, shapes, growth, threads, width])

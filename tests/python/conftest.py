import os

import lpdcs
import pytest
from support import CLASSIFIERS, SELECTORS

os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture(params=lpdcs.available_kernels())
def kernel(request):
    lpdcs.use_kernel(request.param)
    yield request.param
    lpdcs.use_kernel(lpdcs.available_kernels()[0])


@pytest.fixture(params=CLASSIFIERS)
def make_classifier(request):
    return CLASSIFIERS[request.param]


@pytest.fixture(params=SELECTORS)
def make_selector(request):
    return SELECTORS[request.param]

import warnings

import ipywidgets
import pytest

import bootwidget as bw


@pytest.fixture(autouse=True)
def closed_cards():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bw.BootstrapWarning)
        yield
    ipywidgets.Widget.close_all()

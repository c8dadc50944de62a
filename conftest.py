"""Make nbval compare text only, and reuse the runs that the book's build computed."""

import os

import pytest
import thrifty


def pytest_configure(config):
    os.environ["PYTHONSTARTUP"] = thrifty.__file__
    if config.getoption("nbval"):
        os.environ.setdefault("HRLCORE_CACHE", str(config.rootpath / "_build" / "runs"))


def pytest_collectstart(collector):
    if isinstance(collector, pytest.File) and collector.path.suffix == ".ipynb":
        collector.skip_compare += ("stderr", "text/html", "application/vnd.plotly.v1+json")

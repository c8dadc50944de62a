"""Spares a short-lived process most of Python's search for garbage. It changes no result.

The scientific libraries make half a million objects that live to the end, and each search visits
them all: in a chapter's kernel, that would take over a second. Kernels run this file first, as
their PYTHONSTARTUP.
"""

import atexit
import gc

gc.set_threshold(100_000)
atexit.register(gc.freeze)
del atexit, gc  # a chapter must not find them imported

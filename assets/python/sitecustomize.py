"""Points editable installs of a project at the copy of it that is being checked.

Python imports this module at start-up, after it has read the environment's .pth files.
"""
import importlib
import os
import sys


def in_copy(location):
    original, copy = os.environ["HARNESS_PYTHON_ORIGINAL"], os.environ["HARNESS_PYTHON_COPY"]
    real = os.path.realpath(location)

    def is_in(folder):
        return (real + os.sep).startswith(os.path.realpath(folder) + os.sep)

    # A virtual environment often lies inside the project, and stays where it is.
    prefixes = [each for each in (sys.prefix, sys.base_prefix) if not original.startswith(each.rstrip(os.sep) + os.sep)]
    is_installed = "site-packages" in real.split(os.sep) or any(map(is_in, prefixes))
    if not is_in(original) or is_in(copy) or is_installed:
        return location
    return os.path.normpath(os.path.join(copy, os.path.relpath(real, original)))


def redirect():
    sys.path[:] = map(in_copy, sys.path)
    # setuptools keeps its map in a finder module, and Hatch and PDM theirs in the package `editables`.
    maps = [getattr(module, "MAPPING", {}) for name, module in sys.modules.items() if name.startswith("__editable__")]
    maps += [getattr(finder, "_redirections", {}) for finder in sys.meta_path]
    for locations in maps:
        locations.update({name: in_copy(location) for name, location in locations.items()})


def import_shadowed_module():
    own_folder, own_module = os.path.dirname(__file__), sys.modules.pop(__name__)
    sys.path[:] = [entry for entry in sys.path if entry != own_folder]
    try:
        importlib.import_module(__name__)
    except ImportError:
        sys.modules[__name__] = own_module


if "HARNESS_PYTHON_COPY" in os.environ:
    redirect()
import_shadowed_module()

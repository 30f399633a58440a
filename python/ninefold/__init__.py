"""Ninefold reads Sudoku photos: what is printed, what was written, the solution, the mistakes, and how sure it is.

>>> import ninefold
>>> [record] = ninefold.Reader().read("examples/printed.jpg")
>>> record.status
'solved'
"""

from . import _native, _runtime
from ._images import Image
from ._puzzles import Check, Optimum, Solved, check, reason, solve
from ._reader import Reader
from ._records import Fields, Record
from ._runs import Progress, Run, open_run, run

__all__ = [
    "Check",
    "Error",
    "Fields",
    "Image",
    "Optimum",
    "Progress",
    "Reader",
    "Record",
    "Run",
    "Solved",
    "check",
    "open_run",
    "reason",
    "run",
    "solve",
]
__version__ = _native.VERSION
Error = _native.Error

_runtime.use_installed_wheel()

"""Replaces some functions of a module, for the threads that ask and while they do.

PyTorch has a TorchFunctionMode for this, but that sees every operation, which slows a MobileNet
by 7%.
"""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

Function = Callable[..., Any]


class _Thread(threading.local):
    depth = 0


class Switch:
    def __init__(self, module: ModuleType, replacements: dict[str, Function]) -> None:
        self._module = module
        self._thread = _Thread()
        self._lock = threading.Lock()
        self._users = 0
        self._originals = {name: getattr(module, name) for name in replacements}
        self._choosers = {
            name: self._chooser(self._originals[name], replacement)
            for name, replacement in replacements.items()
        }

    def _chooser(self, original: Function, replacement: Function) -> Function:
        thread = self._thread

        @functools.wraps(original)
        def choose(*args: Any, **kwargs: Any) -> Any:
            return (replacement if thread.depth else original)(*args, **kwargs)

        return choose

    def _count(self, change: int) -> None:
        self._thread.depth += change
        with self._lock:
            self._users += change
            vars(self._module).update(self._choosers if self._users else self._originals)

    @contextmanager
    def turned_on(self) -> Iterator[None]:
        self._count(1)
        try:
            yield
        finally:
            self._count(-1)

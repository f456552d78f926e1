"""Loading and calling the user's own Python functions."""

import asyncio
import hashlib
import importlib
import importlib.util
import inspect
import os
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib.machinery import PathFinder
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from canary.diagnostics import InputError, UnavailableError, nearest
from canary.support.daemon_pool import DaemonPool
from canary.support.redaction import excerpt
from canary.support.stray_output import divert_other_threads, diverted_output

_FORM = "write it as file.py:function or package.module:function"

_real_exit = os._exit
_pool = DaemonPool()
_loading = threading.RLock()
_import_roots: dict[str, Path] = {}
"""The folder that each of the user's top-level modules came from."""


class FunctionTimeoutError(TimeoutError):
    """Unlike a TimeoutError that the function raised itself."""


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """`file.py:name` or `package.module:name`, from `folder` or else the working directory."""
    os._exit = partial(_guarded_exit, os.getpid())
    source, _, name = reference.strip().rpartition(":")
    if not source or not name:
        raise InputError(f"{reference!r} does not name a function", hint=_FORM)
    module = _load_module(source, list(dict.fromkeys([folder.resolve(), Path.cwd()])))
    try:
        function: object = attrgetter(name)(module)
    except AttributeError:
        close = nearest(name, vars(module))
        hint = f"did you mean {close}?" if close else "check the function's name"
        raise InputError(f"{source} has no function {name}", hint=hint) from None
    if not callable(function):
        raise InputError(f"{name} in {source} is not a function", hint=_FORM)
    return function


def _guarded_exit(process: int, status: int) -> NoReturn:
    """Stands in for `os._exit`, with which the user's code would end the whole run with a pass."""
    if os.getpid() == process:
        if any(frame.f_globals is globals() for frame, _ in traceback.walk_stack(sys._getframe(1))):
            raise SystemExit(status)
        # From a thread or a timer of the user's own, there is no call to fail.
        if not status and threading.current_thread() is not threading.main_thread():
            print("error: the user's code ended the process with os._exit(0)", file=sys.stderr, flush=True)
            status = UnavailableError.exit_code
    _real_exit(status)


def _load_module(source: str, roots: list[Path]) -> ModuleType:
    file = None
    if source.endswith(".py"):
        file = next((path.resolve() for root in roots if (path := root / source).is_file()), None)
        if file is None:
            raise InputError(f"there is no file {source}", hint=f"its path starts from {roots[0]}")
        roots = list(dict.fromkeys([file.parent, *roots]))
    try:
        with _loading, diverted_output(), _importing_from(roots):
            return _run_file(file) if file else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        hint = "mend the error, and keep code that should not run on import under `if __name__ == '__main__':`"
        if isinstance(error, ModuleNotFoundError):
            hint = f"check the name, or install it for the Python that runs llm-canary ({sys.executable})"
        raise InputError(f"cannot load {source}: {describe_error(error)}", hint=hint) from None


def _run_file(file: Path) -> ModuleType:
    name = f"{file.stem}_{hashlib.sha256(bytes(file)).hexdigest()[:8]}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec and spec.loader
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


@contextmanager
def _importing_from(roots: list[Path]) -> Iterator[None]:
    """Puts the folders first on `sys.path` only meanwhile, so that a user's `regex.py` hides no library of ours."""
    importlib.invalidate_caches()
    _unload_same_named_modules(roots)
    folders, known = [str(root) for root in roots], set(sys.modules)
    sys.path[:0] = folders
    try:
        yield
    finally:
        for folder in folders:
            if folder in sys.path:
                sys.path.remove(folder)
            if folder not in sys.path:
                sys.path.append(folder)
        for name in set(sys.modules) - known:
            if "." not in name and (root := _root_of(name, roots)):
                _import_roots[name] = root


def _unload_same_named_modules(roots: list[Path]) -> None:
    """Two suites may each have a `bot` module beside them, and each must get its own."""
    for name, root in list(_import_roots.items()):
        if _root_of(name, roots) not in (None, root):
            del _import_roots[name]
            for loaded in [loaded for loaded in sys.modules if loaded.partition(".")[0] == name]:
                del sys.modules[loaded]


def _root_of(module: str, roots: list[Path]) -> Path | None:
    return next((root for root in roots if PathFinder.find_spec(module, [str(root)])), None)


def describe_error(error: BaseException) -> str:
    """One line on an exception from the user's code, with the place where it was raised."""
    ours = str(Path(__file__).parent.parent)
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith((ours, "<"))
    ]
    libraries = (sys.prefix, sys.base_prefix)
    own = [frame for frame in frames if not frame.filename.startswith(libraries)]
    where = f" ({Path(own[-1].filename).name}:{own[-1].lineno})" if own else ""
    return excerpt(f"{type(error).__name__}: {error}".removesuffix(": "), 500) + where


async def call_function(function: Callable[..., Any], /, *args: Any, timeout: float | None, **kwargs: Any) -> Any:
    """Calls a sync or async function away from our event loop, so that not even a blocking one can outlast `timeout`.

    Raises FunctionTimeoutError, or the function's own exception. What it prints goes to standard error.
    """
    limit = asyncio.timeout(timeout)
    with diverted_output():
        try:
            async with limit:
                result, error = await asyncio.wrap_future(_pool.submit(_outcome, partial(function, *args, **kwargs)))
                if inspect.isawaitable(result):
                    awaited = asyncio.run_coroutine_threadsafe(_awaited_outcome(result), _user_loop())
                    result, error = await asyncio.wrap_future(awaited)
        except (TimeoutError, asyncio.CancelledError):
            divert_other_threads()  # A thread cannot be stopped, and may go on printing.
            if limit.expired():
                raise FunctionTimeoutError(f"no answer within {timeout:g} s") from None
            raise
    if error is None:
        return result
    if isinstance(error, Exception) and not isinstance(error, StopIteration):
        raise error
    raise RuntimeError(f"the function ended with {error!r}").with_traceback(error.__traceback__)


# Exceptions travel as values: SystemExit would otherwise end the event loop that it passes through.
def _outcome(call: Callable[[], Any]) -> tuple[Any, BaseException | None]:
    try:
        return call(), None
    except BaseException as error:
        return None, error


async def _awaited_outcome(awaitable: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    try:
        return await awaitable, None
    except BaseException as error:
        return None, error


@cache
def _user_loop() -> asyncio.AbstractEventLoop:
    """One loop for all async functions, since the clients that they keep are bound to it."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_pool)
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop

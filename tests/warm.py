"""Runs the installed command in a fork of a Python that has done its imports.

Importing is most of a small command's time, and the tests run thousands. Each fork is still a process of its own, with
its own folder, environment and streams. The manual's examples start from cold.
"""

import atexit
import gc
import importlib
import json
import os
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

TIMEOUT_SECONDS = 600
LIBRARIES = (
    "openai.resources.chat",
    "openai.resources.responses",
    "anthropic.resources.messages",
    "jsonschema",
    "genai_prices.data",
)
# What only some commands need would make every fork slower.
LEFT_COLD = ("canary.server", "canary.lsp", "canary.api", "canary.pytest_plugin", "canary.__main__")
# These are read once, as Python starts or a library is imported.
READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "TMP", "HF_", "HOME", "XDG_")

_in_use = threading.Lock()
_first_environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def run(argv, cwd, env, stdin):
    """The exit code, standard output and standard error."""
    if hasattr(os, "fork") and _starts_alike(env) and _in_use.acquire(blocking=False):
        try:
            return _run_in_fork(argv, cwd, env, stdin)
        finally:
            _in_use.release()
    done = subprocess.run(argv, cwd=cwd, env=env, input=stdin, capture_output=True, timeout=TIMEOUT_SECONDS)
    return done.returncode, done.stdout, done.stderr


def _starts_alike(env):
    # Loading a model in the tests' own process sets this one, as the command does for itself.
    changed = {name for name, _ in env.items() ^ _first_environment.items()} - {"HF_HUB_DISABLE_TELEMETRY"}
    return not any(name.startswith(READ_AT_START) for name in changed)


@cache
def _server():
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", __file__, str(theirs.fileno())],
            cwd=tempfile.gettempdir(),
            env=_first_environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[theirs.fileno()],
        )
    atexit.register(process.kill)
    return ours, ours.makefile("rb")


def _run_in_fork(argv, cwd, env, stdin):
    connection, answers = _server()
    pipes = [os.pipe() for _ in range(3)]
    theirs = [pipes[0][0], pipes[1][1], pipes[2][1]]
    socket.send_fds(connection, [b"."], theirs)
    connection.sendall(json.dumps([argv, str(cwd), env]).encode() + b"\n")
    for descriptor in theirs:
        os.close(descriptor)
    with ThreadPoolExecutor(3) as threads:
        threads.submit(_write, pipes[0][1], stdin)
        out, err = (threads.submit(_read, reader) for reader, _ in pipes[1:])
        return int(answers.readline()), out.result(), err.result()


def _write(descriptor, data):
    with open(descriptor, "wb") as pipe:
        pipe.write(data)


def _read(descriptor):
    with open(descriptor, "rb") as pipe:
        return pipe.read()


def _serve(connection):
    """Returns only in a fork, which is then ready to be the command."""
    while streams := socket.recv_fds(connection, 1, 3)[1]:
        with connection.makefile("rb") as request:
            argv, cwd, env = json.loads(request.readline())
        if not (child := os.fork()):
            connection.close()
            for number, descriptor in enumerate(streams):
                os.dup2(descriptor, number)
                os.close(descriptor)
            os.chdir(cwd)
            os.environ.clear()
            os.environ.update(env)
            signal.alarm(TIMEOUT_SECONDS)
            sys.argv = argv
            return
        for descriptor in streams:
            os.close(descriptor)
        connection.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    sys.exit()


def _warm_up():
    import canary
    from canary.language.english.grammar import lark_parser
    from canary.models.languages import language_of

    ours = [module.name for module in pkgutil.walk_packages(canary.__path__, "canary.")]
    for name in (*LIBRARIES, *(name for name in ours if not name.startswith(LEFT_COLD))):
        importlib.import_module(name)
    lark_parser()
    language_of("Wir erstatten Ihnen den vollen Betrag in wenigen Tagen.")  # Its model takes a second to load.
    gc.freeze()


def _leave(ending):
    """Taking all the modules apart would cost as much as most commands do."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(ending[0])


if __name__ == "__main__":
    _warm_up()
    _serve(socket.socket(fileno=int(sys.argv[1])))
    ending = [1]
    atexit.register(_leave, ending)  # The first to be registered is the last to run.
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        ending[0] = stop.code or 0

"""The jetfarm command in a process of its own, without the seconds that importing its libraries takes.

The process is forked from a server that has imported them. jetfarm's own modules are imported afresh each time.
"""

import gc
import multiprocessing
import multiprocessing.connection
import os
import runpy
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

_LIBRARIES = ["docker", "elftools.elf.elffile", "invoke", "onnx", "onnx_ir", "paramiko", "pydantic.main", "yaml"]
_STREAMS = {"stdin": os.O_RDONLY, "stdout": os.O_WRONLY | os.O_CREAT, "stderr": os.O_WRONLY | os.O_CREAT}

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["asyncio", *_LIBRARIES])
_reaping = threading.Lock()  # starting a process reaps the others, and an exit status can be read only once


def run_python(arguments, cwd, env, input=""):
    """As subprocess.run([python, *arguments], capture_output=True, text=True), for a script or `-m MODULE`."""
    arguments = [str(argument) for argument in arguments]
    with tempfile.TemporaryDirectory() as folder:
        streams = Path(folder)
        (streams / "stdin").write_text(input)
        process = _forks.Process(target=_become, args=(arguments, cwd, dict(env), streams))
        with _reaping:
            process.start()
        try:
            multiprocessing.connection.wait([process.sentinel])
        except BaseException:
            process.kill()
            raise
        finally:
            with _reaping:
                process.join()
        output = [(streams / name).read_text() for name in ("stdout", "stderr")]
    return subprocess.CompletedProcess(arguments, process.exitcode, *output)


def _become(arguments, cwd, env, streams):
    gc.freeze()  # a collection would copy every page of the server
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, (name, flags) in enumerate(_STREAMS.items()):
        os.dup2(os.open(streams / name, flags), number)
    sys.stdin = os.fdopen(0, closefd=False)
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv = arguments
        sys.path.insert(0, str(Path(arguments[0]).resolve().parent))
        runpy.run_path(arguments[0], run_name="__main__")

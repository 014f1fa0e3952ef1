"""Real programs and libraries for tests, fetched on first use into jetfarm's cache."""

import os
import shutil
import subprocess
import sys

import pytest

from jetfarm.files import digest_of, file_lock, remove
from jetfarm.project import cache_dir

needs_gpu = pytest.mark.skipif(not shutil.which("nvidia-smi"), reason="needs an NVIDIA GPU")


def unavailable(reason):
    """Skip on a developer's machine; CI must have everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def made_once(name, recipe, make):
    """A folder that `make(folder)` fills once per `recipe` (any JSON value), however many workers ask."""
    folder = cache_dir("test-tools") / f"{name}-{digest_of(recipe)[:12]}"
    ready = folder.with_name(folder.name + ".ready")
    with file_lock(folder.with_name(folder.name + ".lock")):
        if not ready.exists():
            remove(folder)
            make(folder)
            ready.touch()
    return folder


def check_run(*argv, **kwargs):
    done = subprocess.run([str(arg) for arg in argv], capture_output=True, text=True, **kwargs)
    assert done.returncode == 0, f"{argv} exited with {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def conda_env(*specs, no_deps=False):
    """The prefix of an environment of conda-forge packages, such as conda_env("python=3.6")."""

    def make(folder):
        if not shutil.which("micromamba"):
            unavailable(f"micromamba is needed to fetch {', '.join(specs)}")
        root = cache_dir("test-tools", "micromamba")
        flags = ["--override-channels", "-c", "conda-forge", *(["--no-deps"] if no_deps else [])]
        with file_lock(root / "create.lock"):
            check_run("micromamba", "create", "-qy", "-r", root, "-p", folder, *flags, *specs)

    return made_once("conda", [specs, no_deps], make)


def wheels(*requirements, pip_flags=()):
    """A folder with these wheels unpacked, without their dependencies. `pip_flags` may name another platform."""

    def make(folder):
        flags = ["-q", "--no-deps", "--no-compile", "--only-binary=:all:", "--target", folder, *pip_flags]
        check_run(sys.executable, "-m", "pip", "install", *flags, *requirements)

    return made_once("wheels", [requirements, list(pip_flags)], make)

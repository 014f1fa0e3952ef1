import os
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from jetfarm.containers.base import ensure_base_image
from jetfarm.containers.client import docker_client
from jetfarm.errors import Cancelled, InfrastructureError
from jetfarm.progress import Reporter
from jetfarm.toolchain.shell import Mount, shell_in
from tests.support.boards import until

IN_DOCKER = [pytest.mark.docker, pytest.mark.downloads]


@pytest.fixture(params=["this machine", pytest.param("container", marks=IN_DOCKER)])
def image(request):
    return ensure_base_image() if request.param == "container" else None


def output(shell, script, *arguments, **options):
    lines = []
    return shell.run(["sh", "-c", script, "sh", *arguments], on_line=lines.append, **options), lines


def containers_with(mount):
    return docker_client().api.containers(all=True, filters={"volume": mount})


def test_threads_each_get_their_own_output_and_status(image, tmp_path):
    folder = tmp_path / "é: $(x), 'y'"
    folder.mkdir()
    script = 'echo "$1 $WORD" >&2; touch "$1"; exit "$1"'
    with shell_in(image, [Mount(folder, "/out", writable=True)]) as shell, ThreadPoolExecutor() as pool:
        results = list(
            pool.map(lambda n: output(shell, script, str(n), cwd=shell.path(folder), env={"WORD": "$é"}), range(3))
        )
    assert results == [(n, [f"{n} $é"]) for n in range(3)]
    assert [path.stat().st_uid for path in folder.iterdir()] == [os.getuid()] * 3


def test_a_program_leaves_nothing_to_the_next(image, tmp_path):
    with shell_in(image, [Mount(tmp_path, "/src")]) as shell:
        first = output(shell, 'printf "a\\n\\n$WORD"; cat', cwd=shell.path(tmp_path), env={"WORD": "no\nnewline"})
        assert first == (0, ["a", "", "no", "newline"])
        assert output(shell, "trap '' TERM; kill 0") == (0, [])
        assert shell.run(["no such program"]) == 127
        assert output(shell, 'echo "[$WORD]"; test "$PWD" != "$1"', shell.path(tmp_path)) == (0, ["[]"])
        assert output(shell, "seq 100000")[1] == [str(n + 1) for n in range(100_000)]


def test_ctrl_c_ends_a_running_program(image, tmp_path):
    report, mount = Reporter(), f"/{uuid.uuid4()}"
    with pytest.raises(Cancelled), shell_in(image, [Mount(tmp_path, mount)]) as shell:
        shell.run(["sh", "-c", "echo started; sleep 3000"], on_line=lambda line: report.cancel.set(), report=report)
    if image:
        until(lambda: not containers_with(mount), "the container to go")


@pytest.mark.parametrize("image", [pytest.param("container", marks=IN_DOCKER)], indirect=True)
class TestContainer:
    def test_it_has_no_network_and_cannot_change_the_sources(self, image, tmp_path):
        with shell_in(image, [Mount(tmp_path, "/src")]) as shell:
            assert output(shell, "tail -n +2 /proc/net/route") == (0, [])
            assert "Read-only file system" in output(shell, "touch /src/file")[1][0]

    def test_stopping_it_from_outside_is_not_laid_at_the_programs_door(self, image, tmp_path):
        mount = f"/{uuid.uuid4()}"

        def stop(line):
            docker_client().api.kill(containers_with(mount)[0]["Id"])

        with (
            shell_in(image, [Mount(tmp_path, mount)]) as shell,
            pytest.raises(InfrastructureError, match="from outside"),
        ):
            shell.run(["sh", "-c", "echo started; sleep 3000"], on_line=stop)

    def test_it_goes_when_jetfarm_is_killed(self, image, tmp_path):
        mount = f"/{uuid.uuid4()}"
        script = (
            "import pathlib, sys; from jetfarm.toolchain.shell import *\n"
            "with shell_in(sys.argv[1], [Mount(pathlib.Path.cwd(), sys.argv[2])]): print(flush=True); input()"
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", script, image, mount], cwd=tmp_path, **pipes) as process:
            process.stdout.readline()
            assert containers_with(mount)
            process.kill()
        until(lambda: not containers_with(mount), "the container to go")

    def test_doctor_is_content(self, image, jetfarm):
        assert "Nothing required is missing" in jetfarm("doctor").stdout

import pytest

from jetfarm.compiler import shells
from jetfarm.compiler.shells import borrow_shell
from jetfarm.containers.client import docker_client
from jetfarm.errors import Cancelled, CheckError
from jetfarm.files import remove
from tests.support.boards import until

pytestmark = [pytest.mark.docker, pytest.mark.downloads]


def test_builds_in_a_row_share_a_container_for_as_long_as_it_is_sound(toolchain, tmp_path, monkeypatch):
    def container(then=None):
        (tmp_path / "builds").mkdir(exist_ok=True)
        with borrow_shell(toolchain, tmp_path, tmp_path / "builds") as shell:
            names = []
            assert shell.run(["sh", "-ec", "touch made; hostname"], "/jetfarm/builds", on_line=names.append) == 0
            if then:
                raise then
        return names[0]

    def is_gone(name):
        return not docker_client().api.containers(all=True, filters={"id": name})

    monkeypatch.setattr(shells, "_SECONDS_IDLE", 20)
    first = container()
    with pytest.raises(CheckError):
        container(then=CheckError("a plugin does not compile."))
    assert container() == first

    with pytest.raises(Cancelled):
        container(then=Cancelled())
    until(lambda: is_gone(first), "the container to go")
    second = container()

    remove(tmp_path / "builds")
    monkeypatch.setattr(shells, "_SECONDS_IDLE", 0)
    third = container()
    assert third != second
    until(lambda: is_gone(third), "the idle container to go")

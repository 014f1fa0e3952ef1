import pytest

from jetfarm.agent.memory_watch import MemoryWatch
from tests.devices.jetsons import memory_files


@pytest.mark.parametrize(
    ("least_mb", "kills", "limit_mb", "short"),
    [
        pytest.param(3000, (2, 2), None, False, id="the kernel's kills came before the job"),
        pytest.param(3000, (2, 3), None, True, id="the kernel killed"),
        pytest.param(300, (2, 2), None, True, id="a daemon may have killed"),
        pytest.param(3000, (2, 2), 256, False, id="a limit that was not reached"),
        pytest.param(3000, (None, None), None, False, id="an old kernel with memory to spare"),
        pytest.param(40, (None, None), None, True, id="an old kernel with none"),
        pytest.param(3000, (None, None), 256, True, id="an old kernel and a limit"),
    ],
)
def test_a_shortage_is_known_after_the_memory_is_free_again(tmp_path, monkeypatch, least_mb, kills, limit_mb, short):
    before, after = kills
    monkeypatch.setenv("JETFARM_SYSTEM_ROOT", str(memory_files(tmp_path, 3500, before, limit_mb)))
    watch = MemoryWatch()
    for available_mb in (least_mb, 3500):
        memory_files(tmp_path, available_mb, after, limit_mb)
        watch.look()
    assert watch.ran_short() == short

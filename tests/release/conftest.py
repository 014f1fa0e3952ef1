import subprocess
import uuid

import pytest

from tests.release.boards import built_draft
from tests.release.github_server import TOKEN, running_github
from tests.release.registry import running_registry


@pytest.fixture(autouse=True)
def _no_real_credentials(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "docker"))
    (tmp_path / "docker").mkdir()
    (tmp_path / "docker" / "config.json").write_text("{}")
    for name in ("ORAS_USER", "ORAS_PASS", "GH_TOKEN", "GITHUB_TOKEN", "JETFARM_ALLOWED_SIGNERS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def make_key(tmp_path_factory):
    def make(kind="ed25519", comment="ci@example.com"):
        path = tmp_path_factory.mktemp("key") / "signing key"
        subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", "", "-C", comment, "-f", path], check=True)
        return path

    return make


@pytest.fixture(scope="session")
def key(make_key):
    return make_key()


@pytest.fixture
def github(monkeypatch):
    with running_github() as server:
        monkeypatch.setenv("GITHUB_API_URL", server.api)
        monkeypatch.setenv("GH_TOKEN", TOKEN)
        yield server


@pytest.fixture(scope="session")
def registry():
    with running_registry() as host:
        yield host


@pytest.fixture(
    params=[
        "directory",
        "github",
        pytest.param("s3", marks=pytest.mark.downloads),
        pytest.param("oci", marks=pytest.mark.docker),
    ]
)
def destination(request, tmp_path):
    """The address of an empty destination of each kind."""
    if request.param == "github":
        request.getfixturevalue("github")
        return "github://robots/models"
    if request.param == "s3":
        return f"s3://{request.getfixturevalue('s3_bucket')}/our models"
    if request.param == "oci":
        return f"oci://{request.getfixturevalue('registry')}/robots-{uuid.uuid4().hex[:8]}"
    return str(tmp_path / "our d\u00efst")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    return built_draft(tmp_path_factory.mktemp("built"))

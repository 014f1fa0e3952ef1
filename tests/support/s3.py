"""A real S3 server (SeaweedFS) on loopback. The root conftest.py gives every test its fixtures."""

import contextlib
import json
import os
import socket
import subprocess
import time
import uuid
from dataclasses import dataclass

import pytest

from tests.support.tools import conda_env

ACCESS_KEY = "test-access-key"
SECRET_KEY = "test-secret-key"
PORTS = [f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]


@dataclass(frozen=True)
class S3Server:
    endpoint: str

    @property
    def environment(self):
        """What points boto3 at this server, and at no other source of settings or credentials."""
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ENDPOINT_URL_S3": self.endpoint,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }

    def client(self):
        import boto3

        with pytest.MonkeyPatch.context() as patch:
            self.configure(patch)
            return boto3.Session(ACCESS_KEY, SECRET_KEY).client("s3", endpoint_url=self.endpoint)

    def configure(self, monkeypatch):
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in self.environment.items():
            monkeypatch.setenv(name, value)

    def new_bucket(self):
        name = f"test-{uuid.uuid4().hex[:12]}"
        self.client().create_bucket(Bucket=name)
        return name


@contextlib.contextmanager
def running_s3(folder):
    weed = conda_env("seaweedfs=4.18") / "bin" / "weed"
    identity = {"name": "test", "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]}
    (folder / "s3.json").write_text(json.dumps({"identities": [{**identity, "actions": ["Admin"]}]}))
    ports = _free_ports(len(PORTS))
    command = [weed, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", "-s3.config=s3.json"]
    command += ["-master.telemetry=false", "-master.raftHashicorp", "-s3.port.iceberg=0"]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += ["-volume.max=2000", "-volume.minFreeSpace=0", "-master.volumeSizeLimitMB=1024"]
    command += [f"{flag}={port}" for flag, port in zip(PORTS, ports, strict=True)]
    with (folder / "weed.log").open("wb") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        server = S3Server(f"http://127.0.0.1:{ports[0]}")
        _wait_until_it_stores(server, process, folder / "weed.log")
        yield server
    finally:
        process.kill()
        process.wait()


def _free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def _wait_until_it_stores(server, process, log):
    from botocore.exceptions import BotoCoreError, ClientError

    deadline = time.monotonic() + 300
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(BotoCoreError, ClientError):
            server.client().put_object(Bucket=server.new_bucket(), Key="ready", Body=b"ready")
            return
        time.sleep(0.5)
    pytest.fail(f"the S3 server did not start:\n{log.read_text()[-3000:]}")


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with running_s3(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def s3_bucket(s3_server, monkeypatch):
    """The name of an empty bucket, with the environment set so that boto3, here and in child processes, finds it."""
    s3_server.configure(monkeypatch)
    return s3_server.new_bucket()

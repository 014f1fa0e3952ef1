"""The boards that this user can reach: their own devices.yaml, and the project's."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import BeforeValidator, field_validator

from jetfarm.catalog.load import Catalog, load_catalog
from jetfarm.catalog.model import LOCAL, Target
from jetfarm.devices.connection import open_connection
from jetfarm.devices.device import Access, Device, Word
from jetfarm.devices.local import local_device
from jetfarm.devices.sightings import forget, last_seen, remember
from jetfarm.errors import JetfarmError, UsageError, did_you_mean
from jetfarm.files import file_lock, write_atomic
from jetfarm.progress import QUIET
from jetfarm.project import Project, config_dir
from jetfarm.records import BoardIdentity
from jetfarm.yamlfile import Name, Schema, load_yaml, lowered

_FILE = "devices.yaml"


class Entry(Access):
    """One board of a devices.yaml."""

    host: Word
    target: Annotated[str | None, BeforeValidator(lowered)] = None  # by default, what the board says it is

    @property
    def access(self) -> Access:
        return Access(**self.model_dump(exclude={"target"}))

    @property
    def address(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return (f"{self.user}@" if self.user else "") + host + (f":{self.port}" if self.port else "")


class _File(Schema):
    format: Literal["1"] = "1"
    devices: dict[Name, Entry] = {}

    @field_validator("devices")
    @classmethod
    def _spare_local(cls, devices: dict[str, Entry]) -> dict[str, Entry]:
        if LOCAL in devices:
            raise ValueError(f'"{LOCAL}" is this machine. Give that board another name.')
        return devices


class Inventory:
    """It works from what each board was when last seen. Only one that was never seen is asked, once."""

    def __init__(self, project: Project, entries: dict[str, Entry]) -> None:
        self.project = project
        self.entries = entries
        self._resolved: dict[str, Device | JetfarmError] = {}

    @property
    def devices(self) -> list[Device]:
        """Every board whose target is known."""
        return [device for device in map(self._resolve, self.entries) if isinstance(device, Device)]

    def get(self, name: str) -> Device:
        if name == LOCAL:
            return self._local
        self.entry(name)
        if isinstance(device := self._resolve(name), JetfarmError):
            raise device
        return device

    def entry(self, name: str) -> Entry:
        if name not in self.entries:
            raise UsageError(
                f'unknown device "{name}".{did_you_mean(name, [*self.entries, LOCAL])}',
                "`jetfarm devices` lists the boards, and `jetfarm devices.add HOST` adds one.",
            )
        return self.entries[name]

    def for_target(self, target: Target | str) -> list[Device]:
        """Raises why a board could not be identified, if it might have been the only one for this target."""
        wanted = target if isinstance(target, str) else target.name
        if wanted == LOCAL:
            return [self._local]
        found = [device for device in self.devices if device.target == wanted]
        for name, outcome in self._resolved.items():
            if not found and isinstance(outcome, JetfarmError) and self.entries[name].target in (None, wanted):
                raise outcome
        return found

    def describe(self, name: str, entry: Entry, identity: BoardIdentity) -> Device:
        """The device that a board with this identity is."""
        try:
            target = self._catalog.target(entry.target) if entry.target else self._catalog.identify(identity)
        except JetfarmError as error:
            hint = "To use it all the same, name its target: `--target` when adding it, or `target:` in devices.yaml."
            raise UsageError(f"{name}: {error.message}", error.hint if entry.target else hint) from None
        identity = identity.model_copy(update={"jetpack": identity.jetpack or target.platform.jetpack or ""})
        return Device(name=name, target=target.name, identity=identity, access=entry.access)

    @cached_property
    def _catalog(self) -> Catalog:
        return load_catalog(self.project)

    @cached_property
    def _local(self) -> Device:
        return local_device()

    def _resolve(self, name: str) -> Device | JetfarmError:
        if name not in self._resolved:
            entry = self.entries[name]
            try:
                self._resolved[name] = self.describe(name, entry, last_seen(entry) or _ask(name, entry.access))
            except JetfarmError as error:
                self._resolved[name] = error
        return self._resolved[name]


def load_inventory(project: Project) -> Inventory:
    """Where both files have a name, the project's entry wins."""
    return Inventory(project, user_entries() | _read(project.root / _FILE))


def register(device: Device, entry: Entry | None = None) -> None:
    """Put a board in the user's file, with what it is now."""
    remember(device.access, device.identity)
    with _editing_user_entries() as entries:
        entries[device.name] = entry or Entry(**device.access.model_dump(), target=device.target)


def unregister(name: str) -> None:
    with _editing_user_entries() as entries:
        if entry := entries.pop(name, None):
            forget(entry)


def user_entries() -> dict[str, Entry]:
    return _read(user_file())


def user_file() -> Path:
    return config_dir() / _FILE


@contextmanager
def _editing_user_entries() -> Iterator[dict[str, Entry]]:
    """Change the yielded entries; they are written back if the block succeeds."""
    with file_lock(config_dir() / "devices.lock"):
        entries = user_entries()
        yield entries
        devices = {name: entry.model_dump(mode="json", exclude_defaults=True) for name, entry in entries.items()}
        write_atomic(
            user_file(), yaml.safe_dump({"format": 1, "devices": devices}, sort_keys=False, allow_unicode=True)
        )


def _read(path: Path) -> dict[str, Entry]:
    return load_yaml(path, _File).devices if path.exists() else {}


def _ask(name: str, access: Access) -> BoardIdentity:
    with open_connection(name, access, QUIET) as connection:
        identity = connection.identity()
    remember(access, identity)
    return identity

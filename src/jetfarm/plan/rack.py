"""The boards that this process can use, grouped into types whose engines are interchangeable."""

import itertools
import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property

from jetfarm.catalog.model import Target
from jetfarm.devices.device import Device
from jetfarm.devices.emulated import emulated_boards, emulated_identity
from jetfarm.devices.inventory import Inventory, load_inventory
from jetfarm.errors import UsageError
from jetfarm.plan.step import Need, Setup, import_alone
from jetfarm.progress import Reporter
from jetfarm.project import Project
from jetfarm.records import BoardIdentity, Record


class Offer(Record):
    name: str
    target: str
    identity: BoardIdentity

    @property
    def kind(self) -> str:
        """An engine loads only on the same TensorRT and SM, and is tuned for the RAM that its builder had."""
        identity = self.identity
        gpu = f"sm_{identity.sm}" if identity.gpu else "no GPU"
        return f"{self.target}, {identity.tensorrt_product} {identity.tensorrt}, {gpu}, {_gigabytes(identity)} GB"

    @property
    def alone(self) -> Need:
        return Need(self.target, f"{self.kind}, {self.name}", frozenset([self.name]))


def _gigabytes(identity: BoardIdentity) -> int:
    """The module's nominal size: Linux reports somewhat less, and not the same on every board."""
    return 1 << max(0, round(math.log2(max(identity.ram_mb, 1) / 1024)))


@dataclass(frozen=True)
class BoardType:
    """The boards that share one bundle of a release: those of one target with one TensorRT."""

    offers: tuple[Offer, ...]

    @property
    def tensorrt(self) -> str:
        return self.offers[0].identity.tensorrt

    @property
    def smallest(self) -> Offer:
        return min(self.offers, key=lambda offer: (_gigabytes(offer.identity), offer.kind))

    @property
    def builders(self) -> Need:
        """An engine that was built on the smallest module also fits the others."""
        kind = self.smallest.kind
        return Need(self.smallest.target, kind, frozenset(each.name for each in self.offers if each.kind == kind))


def board_types(offers: Sequence[Offer]) -> list[BoardType]:
    ordered = sorted(offers, key=lambda offer: (offer.identity.tensorrt, offer.name))
    return [BoardType(tuple(same)) for _, same in itertools.groupby(ordered, lambda offer: offer.identity.tensorrt)]


def fitting(need: Need, offers: Sequence[Offer], only: Sequence[str]) -> frozenset[str]:
    """By type rather than by name, since a worker may have joined with its boards after the plan was made."""
    of_its_kind = (offer.name for offer in offers if need.kind in (offer.kind, offer.alone.kind))
    return frozenset(name for name in of_its_kind if name in (only or [name]))


@dataclass(frozen=True)
class _StartBoard(Setup):
    kind = "board"
    target: str
    start: Callable[[Reporter], None]

    @property
    def name(self) -> str:
        return f"board {self.target}"

    def run(self, report: Reporter) -> None:
        import_alone("docker", "paramiko")
        self.start(report)


def _no_board(target: Target, owned: Sequence[str]) -> UsageError:
    same_board = [name for name in owned if name.startswith(f"{target.board.name}-jp")]
    way_out = f"give --target {same_board[0]}" if same_board else "try it on an emulated board with --target nano-emu"
    return UsageError(
        f"no board is a {target.name}." + (f" Yours are {', '.join(owned)}." if owned else ""),
        f"Add one with `jetfarm devices.add HOST`, or {way_out}. `build` needs no board.",
    )


class Rack(ExitStack):
    """Where a target can be emulated and has no board, one is promised, started if a step needs it, and removed."""

    def __init__(self, project: Project, only: Sequence[str] = ()) -> None:
        super().__init__()
        self.project, self.only = project, only
        self._devices: dict[str, Device] = {}
        self._promised: dict[str, Target] = {}

    @cached_property
    def inventory(self) -> Inventory:
        return load_inventory(self.project)

    def add(self, devices: Sequence[Device]) -> list[Offer]:
        self._devices |= {device.name: device for device in devices}
        return [Offer(name=device.name, target=device.target, identity=device.identity) for device in devices]

    def offers(self, target: Target) -> list[Offer]:
        chosen = [self.inventory.get(name) for name in self.only] or self.inventory.for_target(target)
        if devices := [device for device in chosen if device.target == target.name]:
            return self.add(devices)
        if self.only:
            raise UsageError(f"no --device is a {target.name}.", "Name one that is, or choose targets with --target.")
        if identity := emulated_identity(target):
            self._promised[target.name] = target
            return [Offer(name=target.name, target=target.name, identity=identity)]
        raise _no_board(target, sorted({device.target for device in self.inventory.devices}))

    def device(self, name: str) -> Device:
        return self._devices[name]

    def setup(self, need: Need) -> Setup | None:
        def start(report: Reporter) -> None:
            (self._devices[need.target],) = self.enter_context(emulated_boards([self._promised[need.target]], report))

        return _StartBoard(need.target, start) if need.target in self._promised else None

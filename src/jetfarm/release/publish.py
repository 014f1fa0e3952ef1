"""Publishes a draft: once, whole, and never over other content."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from jetfarm.errors import CheckError
from jetfarm.progress import QUIET, Reporter
from jetfarm.records import Record
from jetfarm.release.assembly import Assembly
from jetfarm.release.destinations.address import destination_for, normalize
from jetfarm.release.destinations.base import Destination
from jetfarm.release.draft import PublishSettings, ReleaseDraft
from jetfarm.release.gate import admit
from jetfarm.release.manifest import MANIFEST, SIGNATURE, Manifest, parse_manifest

_NEW_VERSION = "A published version never changes: give the pipeline a new one."


class Published(Record):
    address: str
    already_there: bool
    marks: tuple[str, ...] = ()  # such as "checks not run"


def publish_release(
    draft: ReleaseDraft,
    destinations: Sequence[str],
    settings: PublishSettings,
    report: Reporter = QUIET,
    dry_run: bool = False,
) -> list[Published]:
    """Every destination is looked at before any is written to, so a version that is taken changes none of them."""
    admit(draft, settings)
    assembly = Assembly(draft)
    outline, signed = assembly.outline, settings.sign_key is not None
    places = [destination_for(address, draft.name, report) for address in dict.fromkeys(map(normalize, destinations))]
    held = {place: _held(place, outline, signed) for place in places}
    if pending := [place for place in places if held[place] is None]:
        with tempfile.TemporaryDirectory(prefix="jetfarm-") as scratch:
            upload = assembly.upload(Path(scratch), None if dry_run else settings.sign_key)
            for place in () if dry_run else pending:
                report.status(f"publishing {place.address(draft.name, draft.version)}")
                place.publish(upload)
                if _held(place, outline, signed) is None:  # this also tells the loser of a race
                    address = place.address(draft.name, draft.version)
                    raise CheckError(f"{address} vanished as it was published.", "Publish it again.")
    return [
        Published(
            address=place.address(draft.name, draft.version),
            already_there=manifest is not None,
            marks=tuple((manifest or outline).marks()),
        )
        for place, manifest in held.items()
    ]


def _held(place: Destination, outline: Manifest, signed: bool) -> Manifest | None:
    """The manifest of this very release, or None if the version is free. Raises if something else has it."""
    name, version = outline.name, outline.version
    address = place.address(name, version)
    found = place.resolve(name, version)
    if found is None:
        return None
    if found != version:
        raise CheckError(f"{address} is a channel, which points at {found}.", "Choose another version.")
    theirs = parse_manifest(place.read_small(name, version, MANIFEST), address)
    if differing := sorted({path for path, _ in theirs.content().items() ^ outline.content().items()}):
        others = f" and {len(differing) - 1} more" if differing[1:] else ""
        raise CheckError(f"{address} already holds other content: {differing[0]}{others} would change.", _NEW_VERSION)
    present = set(place.files(name, version))
    if lost := [file.path for file in theirs.files() if file.path not in present]:
        raise CheckError(f"{address} is published, but has lost {lost[0]}.", "Delete it, and publish again.")
    if signed and SIGNATURE not in present:
        raise CheckError(f"{address} is already published without a signature.", _NEW_VERSION)
    return theirs

"""Keeps the releases installed on a board, and the `current` link that names the one in use.

    <root>/<name>/releases/<version>-<hash>/    a bundle; complete before it gets this name, and never changed
    <root>/<name>/current                       a link to one of them
    <root>/<name>/history.json                  those that were current before, oldest first

The link alone says what is in use. The history is written before a switch and after a rollback, so a job that is
killed in between leaves at worst an entry equal to the link, which is ignored.
"""

import contextlib
import json
import os
import shutil
from typing import Any, Dict, Iterator, List, Optional

from . import deploy_loader, disk

HISTORY_FORMAT = 1
KEPT = 3  # earlier releases; a Nano module has 16 GB in all


class Refused(Exception):
    """A request that cannot be met, with the reason for the user."""


def main(request: Dict[str, Any]) -> Dict[str, Any]:
    # A relative root starts at the home folder, as it does for scp.
    root = os.path.join(os.path.expanduser("~"), os.path.expanduser(request["root"]))
    site = Site(os.path.join(root, request["name"]))
    try:
        with site.locked():
            result = getattr(site, request["action"])(**request["arguments"]) or {}
    except (Refused, deploy_loader.BundleError) as error:
        return {"refused": str(error)}
    except OSError as error:
        return {"errno": error.errno, "strerror": error.strerror or str(error), "filename": error.filename}
    return dict(result, current=site.current(), link=site.link)


class Site:
    """One name's folder on the board."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.link = os.path.join(folder, "current")
        self.releases = os.path.join(folder, "releases")
        self.history_file = os.path.join(folder, "history.json")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Not the board's lock: a rollback must not wait for someone's engine build."""
        if not os.path.isdir(self.folder):
            yield
            return
        descriptor = disk.hold(self.folder)
        try:
            yield
        finally:
            os.close(descriptor)

    def current(self) -> Optional[str]:
        return os.path.basename(os.readlink(self.link)) if os.path.islink(self.link) else None

    def history(self) -> List[str]:
        if not os.path.exists(self.history_file):
            return []
        with open(self.history_file, encoding="utf-8") as file:
            return [release for release in json.load(file)["earlier"] if release != self.current()]

    def status(self, release: str) -> Dict[str, Any]:
        return {"installed": self._whole(release), "folder": os.path.join(self.releases, release)}

    def create(self) -> None:
        os.makedirs(self.releases, exist_ok=True)

    def install(self, release: str, files: Dict[str, str]) -> None:
        """`files` maps the bundle's paths to uploads. They are copied, so that the cache may be emptied at any time."""
        if self._whole(release):
            return
        final = os.path.join(self.releases, release)
        incoming = os.path.join(self.folder, ".incoming")
        shutil.rmtree(incoming, ignore_errors=True)
        try:
            for path, upload in files.items():
                _copy_durably(upload, os.path.join(incoming, path))
            deploy_loader.verify(incoming)
            shutil.rmtree(final, ignore_errors=True)
            os.rename(incoming, final)
        finally:
            shutil.rmtree(incoming, ignore_errors=True)

    def switch(self, release: str) -> None:
        deploy_loader.verify(os.path.join(self.releases, release))
        if os.path.exists(self.link) and not os.path.islink(self.link):
            raise Refused("{} is not a link; move it away".format(self.link))
        current = self.current()
        earlier = [other for other in self.history() + ([current] if current else []) if other != release]
        self._write_history(earlier[-KEPT:])
        self._point_at(release)
        for other in set(os.listdir(self.releases)) - set(earlier[-KEPT:]) - {release}:
            shutil.rmtree(os.path.join(self.releases, other), ignore_errors=True)

    def discard(self, release: str) -> None:
        """Remove a bundle that failed its test, unless it has been in use."""
        if release != self.current() and release not in self.history():
            shutil.rmtree(os.path.join(self.releases, release), ignore_errors=True)

    def rollback(self, version: Optional[str], dry_run: bool) -> Dict[str, Any]:
        current, history = self.current(), self.history()
        if current is None:
            raise Refused("nothing is deployed in {}".format(self.folder))
        if version == version_of(current):
            return {"before": current, "after": current}
        choices = [release for release in history if version in (None, version_of(release))]
        if not choices:
            kept = ", ".join(map(version_of, history)) or "none"
            raise Refused("no earlier release{} is kept (kept: {})".format(" " + version if version else "", kept))
        chosen = choices[-1]
        deploy_loader.verify(os.path.join(self.releases, chosen))
        if not dry_run:
            self._point_at(chosen)
            self._write_history(history[: history.index(chosen)])
        return {"before": current, "after": chosen}

    def _whole(self, release: str) -> bool:
        try:
            deploy_loader.verify(os.path.join(self.releases, release))
        except deploy_loader.BundleError:
            return False
        return True

    def _point_at(self, release: str) -> None:
        fresh = os.path.join(self.folder, ".current")
        disk.remove(fresh)
        os.symlink(os.path.join("releases", release), fresh)
        os.replace(fresh, self.link)
        disk.sync(self.folder)

    def _write_history(self, earlier: List[str]) -> None:
        fresh = os.path.join(self.folder, ".history.json")
        with open(fresh, "w", encoding="utf-8") as file:
            json.dump({"format": HISTORY_FORMAT, "earlier": earlier}, file)
        disk.sync(fresh)
        os.replace(fresh, self.history_file)


def version_of(release: str) -> str:
    return release.rpartition("-")[0]


def _copy_durably(source: str, destination: str) -> None:
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    shutil.copyfile(source, destination)
    disk.sync(destination)  # boards are switched off at the plug

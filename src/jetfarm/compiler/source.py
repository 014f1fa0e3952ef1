"""A plugin's folder, and what of it decides the library for a target. Nothing here needs a toolchain."""

import fnmatch
import os
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from jetfarm.catalog.load import load_catalog
from jetfarm.catalog.model import LOCAL, Target
from jetfarm.compiler.includes import Reach, follow_includes
from jetfarm.compiler.libraries import libraries_included, libraries_linked
from jetfarm.compiler.selection import PREBUILT, files_under, language_of, select_sources
from jetfarm.compiler.spec import PluginSpec, Settings
from jetfarm.errors import UsageError, did_you_mean
from jetfarm.kit.layers import require_registry
from jetfarm.project import Project, shipped
from jetfarm.yamlfile import load_yaml

KIT = shipped("plugins", "kit")
KIT_LABEL = "<kit>"
KIT_ABI = KIT / "abi"
KIT_EXPORTS = KIT / "exports.map"
SPEC_NAMES = ("plugin.yaml", "plugin.yml")


@dataclass(frozen=True)
class Unit:
    """One source file, and the files that compiling it can read."""

    source: Path
    files: frozenset[Path]
    in_kit: bool = False


@dataclass(frozen=True)
class Contents:
    """A plugin as one target sees it."""

    settings: Settings
    include_folders: tuple[Path, ...]
    units: tuple[Unit, ...]  # none where the plugin builds itself
    files: frozenset[Path]
    inferred_libraries: frozenset[str]

    @property
    def uses_kit(self) -> bool:
        return any(unit.in_kit for unit in self.units)


@dataclass(frozen=True)
class PluginSource:
    name: str
    folder: Path
    spec: PluginSpec
    spec_file: Path | None = None

    @property
    def root(self) -> Path:
        return (self.spec.root or self.folder).resolve()

    @property
    def build_folder(self) -> Path:
        """Where the plugin's own build begins: its CMake project, or else its root."""
        return self._resolved(self.spec.cmake.folder) if self.spec.cmake else self.root

    def inputs(self, target: Target) -> dict[str, Path]:
        """Every file that decides the library, under a label that does not depend on where the plugin lies."""
        files = {self.label(path): path for path in sorted(self.contents(target).files)}
        return files | ({"plugin.yaml": self.spec_file} if self.spec_file else {})

    def libraries(self, target: Target) -> frozenset[str]:
        """What the toolchain must hold beside CUDA's runtime and TensorRT: names as -l takes them, cub and thrust."""
        contents = self.contents(target)
        return contents.inferred_libraries | set(contents.settings.libraries)

    def label(self, path: Path) -> str:
        inside = within_kit(path)
        return str(KIT_LABEL / inside) if inside else os.path.relpath(path, self.root)

    def contents(self, target: Target) -> Contents:
        settings = self.spec.settings_for(target)
        own_folders = self._include_folders(settings)
        folders = (*own_folders, KIT, KIT_ABI)
        if self.spec.builds_itself:
            everything = self._everything((*own_folders, self.build_folder), (*settings.exclude, "build/"))
            reach = follow_includes([path for path in everything if language_of(path)], folders)
            inferred = libraries_included(reach.outside) | libraries_linked(everything, self.spec.command or "")
            return Contents(settings, own_folders, (), everything | reach.files, inferred)
        sources = select_sources(self.root, settings.sources, settings.exclude, self.spec_file or self.folder)
        reaches = {source: self._reach(source, own_folders, settings) for source in sources}
        units = [Unit(source, reach.files) for source, reach in reaches.items()]
        files = {path for unit in units for path in unit.files}
        if any(inside.is_relative_to("jetfarm") for inside in filter(None, map(within_kit, files))):
            require_registry(target)
            units += _kit_units()
            files |= {KIT_EXPORTS}.union(*(unit.files for unit in units))
        inferred = frozenset(name for reach in reaches.values() for name in libraries_included(reach.outside))
        return Contents(settings, own_folders, tuple(units), frozenset(files), inferred)

    def _resolved(self, name: str) -> Path:
        return Path(os.path.normpath(self.root / os.path.expanduser(name)))

    def _reach(self, source: Path, own_folders: tuple[Path, ...], settings: Settings) -> Reach:
        if source.suffix in PREBUILT:
            return Reach(frozenset([source]), frozenset(), computed=False)
        folders = (*own_folders, KIT, KIT_ABI)
        reach = follow_includes([source], folders)
        if reach.computed:
            return follow_includes([source, *self._everything(own_folders, settings.exclude)], folders)
        return reach

    def _everything(self, folders: tuple[Path, ...], exclude: tuple[str, ...]) -> frozenset[Path]:
        tops = [self.root, *(folder for folder in folders if not folder.is_relative_to(self.root))]
        return frozenset(path for top in tops for path in files_under(top, exclude))

    def _include_folders(self, settings: Settings) -> tuple[Path, ...]:
        root = self.root
        listed = [self._resolved(name) for name in settings.includes]
        if missing := next((folder for folder in listed if not folder.is_dir()), None):
            raise UsageError(f"{self.spec_file}: includes: {missing} is not a folder.", f"Paths start at {root}.")
        usual = [] if self.spec.builds_itself else [folder for folder in (root, root / "include") if folder.is_dir()]
        return tuple(dict.fromkeys([*listed, *usual]))


@lru_cache(maxsize=8192)
def within_kit(path: Path) -> Path | None:
    """The path from the kit's folder, if it lies there."""
    return path.relative_to(KIT) if path.is_relative_to(KIT) else None


@cache
def _kit_units() -> tuple[Unit, ...]:
    """The kit's host code is the same for every plugin, and like jetfarm's own it is listed once in a process."""
    sources = sorted((KIT / "src").glob("*.cpp"))
    return tuple(Unit(path, follow_includes([path], (KIT, KIT_ABI)).files, in_kit=True) for path in sources)


def find_plugin(project: Project, name_or_folder: str, base: Path) -> PluginSource:
    """A bare name is looked up under plugins/, the project's first; anything else is a folder, starting at `base`."""
    named = {
        folder.name: folder
        for root in reversed(project.folders("plugins"))
        for folder in root.iterdir()
        if folder.is_dir() and folder != KIT and not folder.name.startswith((".", "_"))
    }
    folded = {name.casefold(): folder for name, folder in named.items()}
    place = Path(os.path.abspath(base / os.path.expanduser(name_or_folder)))
    folder = named.get(name_or_folder) or (place if place.exists() else folded.get(name_or_folder.casefold()))
    if folder is None or not name_or_folder:
        raise UsageError(
            f'unknown plugin "{name_or_folder}": it is not under plugins/, and there is no folder {place}.'
            + did_you_mean(name_or_folder, named)
        )
    if folder.name.lower() in SPEC_NAMES:
        folder = folder.parent
    if not folder.is_dir():
        raise UsageError(f"{folder} is a file, but a plugin is a folder of sources.", f"Give {folder.parent}.")
    plugin = open_plugin(folder)
    _check_target_patterns(plugin, project)
    return plugin


def _check_target_patterns(plugin: PluginSource, project: Project) -> None:
    """A misspelt one would silently never apply."""
    for pattern in (pattern for condition in plugin.spec.when for pattern in condition.targets):
        catalog = load_catalog(project)
        names = [LOCAL, *catalog.boards, *(target.name for target in catalog.targets())]
        if not fnmatch.filter(names, pattern):
            raise UsageError(f'{plugin.spec_file}: when: no target matches "{pattern}".{did_you_mean(pattern, names)}')


def open_plugin(folder: Path) -> PluginSource:
    spec_files = sorted(path for path in folder.iterdir() if path.name.lower() in SPEC_NAMES)
    if len(spec_files) > 1:
        raise UsageError(f"{folder} has both {spec_files[0].name} and {spec_files[1].name}.", "Keep one.")
    spec_file = spec_files[0] if spec_files else None
    spec = load_yaml(spec_file, PluginSpec) if spec_file else PluginSpec()
    if spec.root and not spec.root.is_dir():
        raise UsageError(f"{spec_file}: root: {spec.root} is not a folder.", "If it is a submodule, check it out.")
    plugin = PluginSource(spec.name or _library_name(folder), folder, spec, spec_file)
    if spec.cmake and not (plugin.build_folder / "CMakeLists.txt").is_file():
        raise UsageError(
            f"{spec_file}: cmake: {plugin.build_folder} has no CMakeLists.txt.", "Name the project's folder."
        )
    return plugin


def _library_name(folder: Path) -> str:
    """The folder's name, in the letters that are safe in a command and on any board."""
    plain = unicodedata.normalize("NFKD", folder.name).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9+-]+", "_", plain).strip("_+-")[:100] or "plugin"

"""Language packs: folders of TOML files that hold every word Surefoot reads or writes."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from surefoot.errors import DefinitionError

Section = TypeVar("Section", bound=BaseModel)

_BUILT_IN = Path(__file__).parent / "packs"


@dataclass(frozen=True, eq=False)
class Language:
    """One pack. The folder's name is the language's code."""

    code: str
    folder: Path

    def section(self, name: str, shape: type[Section]) -> Section:
        """The file `<name>.toml`, checked against the shape that its reader declares."""
        found: Section = _section(self, name, shape)
        return found

    def has(self, name: str) -> bool:
        return name in self._sections

    @cached_property
    def _sections(self) -> frozenset[str]:
        return frozenset(path.stem for path in self.folder.glob("*.toml"))

    def table(self, name: str) -> Mapping[str, Any]:
        path = self.folder / f"{name}.toml"
        try:
            return tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise DefinitionError(f"can't read the language file {path}: {error}") from error


@cache
def load_language(pack: str | Path) -> Language:
    """A built-in pack by its code, or any pack by its folder."""
    built_in = sorted(folder.name for folder in _BUILT_IN.iterdir() if folder.is_dir())
    folder = _BUILT_IN / pack if pack in built_in else Path(pack)
    if not folder.is_dir():
        raise DefinitionError(
            f"language {str(pack)!r} is neither a pack's folder nor one of: {', '.join(built_in)}"
        )
    return Language(folder.name, folder)


@cache
def _section(language: Language, name: str, shape: type[BaseModel]) -> Any:
    try:
        return shape.model_validate(language.table(name))
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise DefinitionError(f"{language.folder / name}.toml is wrong: {faults}") from error

"""Language packs: folders of TOML files that hold every word Surefoot reads or writes."""

import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from surefoot.errors import DefinitionError

Section = TypeVar("Section", bound=BaseModel)

# With a model to read the rest, these are enough. With a reviewer too, the first is.
_REQUIRED = ("wording", "consent")
_BUILT_IN = Path(__file__).parent / "packs"


class Table(BaseModel):
    """The shape of a pack's file, or of a table in one. A misspelt key is a mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True)


@dataclass(frozen=True, eq=False)
class Language:
    """One pack. The folder's name is the language's code."""

    code: str
    folder: Path

    def section(self, name: str, shape: type[Section]) -> Section:
        """The file `<name>.toml`, checked against the shape that its reader declares."""
        found: Section = _section(self, name, shape)
        return found

    @property
    def is_built_in(self) -> bool:
        return self.folder.parent == _BUILT_IN

    def has(self, name: str) -> bool:
        """Whether the pack has the file `<name>.toml`."""
        return name in self._sections

    @cached_property
    def _sections(self) -> frozenset[str]:
        return frozenset(path.stem for path in self.folder.glob("*.toml"))

    def table(self, name: str) -> Mapping[str, Any]:
        """The file `<name>.toml` as it is. One that a pack may leave out is then empty."""
        if name not in _REQUIRED and not self.has(name):
            return {}
        path, text = self.folder / f"{name}.toml", ""
        try:
            text = path.read_text(encoding="utf-8-sig")
            # Some editors save an accented letter as two characters, unlike what is typed.
            return tomllib.loads(unicodedata.normalize("NFC", text))
        except (OSError, ValueError) as error:
            hint = "; it holds a no-break space, which TOML allows only in quotes"
            cause = f"{error}{hint}" if "\N{NO-BREAK SPACE}" in text else error
            raise DefinitionError(f"can't read the language file {path}: {cause}") from error

    def mistake(self, name: str, fault: str) -> DefinitionError:
        """The error for a fault in the file `<name>.toml`."""
        return DefinitionError(f"{self.folder / name}.toml is wrong: {fault}")


def load_language(pack: str | Path) -> Language:
    """A built-in pack by its code, or any pack by its folder."""
    # Its files are read as they are needed, and by then the working directory may be another.
    return _load(pack if pack in _built_in() else Path(pack).absolute())


def is_a_pack(name: str | Path) -> bool:
    """Whether it names a built-in pack or a folder."""
    return name in _built_in() or Path(name).is_dir()


@cache
def _built_in() -> list[str]:
    return sorted(folder.name for folder in _BUILT_IN.iterdir() if folder.is_dir())


@cache
def _load(pack: str | Path) -> Language:
    if not (folder := _BUILT_IN / pack).is_dir():
        raise DefinitionError(
            f"language {folder.name!r} is neither a pack's folder nor one of: "
            f"{', '.join(_built_in())}. There is no folder {pack}. "
            "Only an agent with a model and a reviewer can serve a language that has no pack"
        )
    return Language(folder.name, folder)


@cache
def _section(language: Language, name: str, shape: type[BaseModel]) -> Any:
    try:
        return shape.model_validate(language.table(name))
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise language.mistake(name, faults) from error

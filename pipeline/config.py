"""Reads `--config`: a TOML file or a preset, whose sections fill typed dataclasses."""

import dataclasses
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from facekin.features.errors import ModelError
from facekin.features.models.face_model import FaceModel
from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.evaluation.settings import StudySettings
from facekin.pipeline.files import expanded
from facekin.pipeline.scan.settings import ScanSettings
from refine.settings import Settings

LARGEST_FILE = 1 << 20
"""Characters. A real config is a few hundred."""

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", Path: "a path"}


@dataclass(frozen=True, kw_only=True)
class Config:
    """One field per section. Every command imports these classes, so they import no numerical library."""

    group: Settings = field(default_factory=Settings)
    scan: ScanSettings = field(default_factory=ScanSettings)
    face_model: FaceModel | None = None
    """None keeps the model that the library was made with."""
    study: StudySettings | None = None


def load_config(source: str | Path | None) -> Config:
    """The settings in a file or a named preset; the defaults for None."""
    if source is None:
        return Config()
    path = _locate(str(source))
    try:
        with path.open(encoding="utf-8-sig") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise UsageError("over 1 MB, so not a config file")
        config: Config = _section(Config, _parse(content), "", path.parent)
    except UnicodeDecodeError as error:
        raise UsageError(f"{source}: not UTF-8 text; save it as UTF-8") from error
    except UsageError as error:
        raise UsageError(f"{source}: {error}") from error
    return config


def presets() -> dict[str, Path]:
    folder = Path(__file__).resolve().parent.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def _locate(source: str) -> Path:
    path = expanded(source)
    if path.exists() and not path.is_dir():
        return path
    known = presets()
    if preset := known.get(source.lower().removesuffix(".toml")):
        return preset
    raise UsageError(f"--config: {source} is neither a file nor a preset ({', '.join(known)})")


def _parse(content: str) -> dict[str, Any]:
    try:
        return tomllib.loads(content)
    except (ValueError, RecursionError) as error:
        # Quoting the line shows a space or a quote that only looks like the right one.
        number = re.search(r"at line (\d+)", str(error))
        lines = content.split("\n")
        line = f" in {lines[int(number[1]) - 1][:80]!a}" if number else ""
        raise UsageError(
            f"not valid TOML: {error}{line}. Write key = value, with plain spaces, a point in numbers (1.5) "
            "and straight quotes around text ('C:\\models')"
        ) from error


def _section(kind: Any, table: dict[str, Any], section: str, folder: Path) -> Any:
    hints = get_type_hints(kind)
    fields = {each.name: each for each in dataclasses.fields(kind) if each.init}
    prefix = f"[{section}] " if section else ""
    values = {}
    for written, value in table.items():
        key = written.strip().lower().replace("-", "_").replace(" ", "_")
        if key not in fields:
            raise UsageError(_unknown(written, key, section, fields))
        if key in values:
            raise UsageError(f"{prefix}{key} is given twice")
        values[key] = _value(hints[key], value, prefix + key, folder)
    for key, each in fields.items():
        if key not in values and each.default is each.default_factory is dataclasses.MISSING:
            raise UsageError(f"{prefix}{key} is missing")
    try:
        return kind(**values)
    except (ValueError, UserError, ModelError) as error:
        raise UsageError(f"{prefix}{error}") from error


def _unknown(written: str, key: str, section: str, known: Collection[str]) -> str:
    for name, hint in get_type_hints(Config).items():
        for kind in get_args(hint) or [hint]:
            if key in getattr(kind, "__dataclass_fields__", ()):
                return f"{written} belongs under [{name}]"
    problem = f"[{section}] has no setting {written}" if section else f"there is no section [{written}]"
    close = get_close_matches(key, known, n=1)
    return f"{problem}; did you mean {close[0]}?" if close else f"{problem}; choose from {', '.join(known)}"


def _value(kind: Any, value: Any, where: str, folder: Path) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        (present,) = (part for part in parts if part is not NoneType)
        return _value(present, value, where, folder)
    if dataclasses.is_dataclass(kind):
        if not isinstance(value, dict):
            raise UsageError(f"{where} must be a section, written [{where}]")
        return _section(kind, value, where, folder)
    if origin is tuple:
        items = value if isinstance(value, list) else [value]
        if parts[-1] is not Ellipsis and len(items) != len(parts):
            raise UsageError(f"{where} must be a list of {len(parts)} values, not {value!r}")
        return tuple(_value(parts[0], item, where, folder) for item in items)
    if origin is Literal:
        for choice in parts:
            if str(choice).lower() == str(value).lower():
                return choice
        raise UsageError(f"{where} must be one of {', '.join(map(str, parts))}, not {value!r}")
    if kind is Path and isinstance(value, str):
        return (folder / expanded(value)).absolute()
    if type(value) is kind or (kind is float and type(value) is int and abs(value) < 2**63):
        return kind(value)
    raise UsageError(f"{where} must be {_KINDS[kind]}, not {value!r}")

"""Reads `--config`: a TOML file or a preset, whose sections pydantic checks against typed dataclasses."""

import json
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from facekin.features.errors import ModelError
from facekin.features.models.face_model import FaceModel
from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.evaluation.settings import StudySettings
from facekin.pipeline.files import expanded
from facekin.pipeline.scan.settings import ScanSettings
from facekin.pipeline.text_files import read_as_text
from refine.settings import Settings

LARGEST_FILE = 1 << 20
"""Bytes. A real config is a few hundred."""

_EXPECTED = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "text",
}
"""Plain words for pydantic's kinds of error."""


@dataclass(frozen=True, kw_only=True)
class Config:
    """One field per section. Every command imports these classes, so they import no numerical library."""

    group: Settings = field(default_factory=Settings)
    scan: ScanSettings = field(default_factory=ScanSettings)
    face_model: FaceModel | None = None
    """None keeps the model that the library was made with."""
    study: StudySettings | None = None


SECTIONS = {name: (get_args(hint) or (hint,))[0] for name, hint in get_type_hints(Config).items()}


def load_config(source: str | Path | None) -> Config:
    """The settings in a file or a named preset; the defaults for None."""
    if source is None:
        return Config()
    path = _locate(str(source))
    try:
        content = read_as_text(path, LARGEST_FILE + 1)
        if max(len(content), path.stat().st_size) > LARGEST_FILE:
            raise UsageError("over 1 MB, so not a config file")
        tables = _by_key(_parse(re.sub("\r\n?", "\n", content)), SECTIONS, "")
        return Config(**{name: _section(name, table, path.parent) for name, table in tables.items()})
    except UsageError as error:
        raise UsageError(f"{source}: {error}") from error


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


def _section(name: str, table: Any, folder: Path) -> Any:
    """The section's dataclass, filled from `table`."""
    # Imported here, because it takes longer than a whole listing does.
    from pydantic import TypeAdapter, ValidationError

    if not isinstance(table, dict):
        raise UsageError(f"{name} must be a section, written [{name}]")
    kind, hints = SECTIONS[name], get_type_hints(SECTIONS[name])
    values = {key: _as_meant(hints[key], value, folder) for key, value in _by_key(table, hints, name).items()}
    try:
        # By way of JSON, strict mode takes a list for a tuple and text for a path, but not true for 1.
        return TypeAdapter(kind).validate_json(json.dumps(values, default=str), strict=True)
    except ValidationError as error:
        raise UsageError(f"[{name}] {_problem(error.errors()[0])}") from error
    except (UserError, ModelError) as error:
        raise UsageError(f"[{name}] {error}") from error


def _by_key(table: dict[str, Any], known: Collection[str], section: str) -> dict[str, Any]:
    """`table` under the `known` keys, which may be written in any letter case and with `-` for `_`."""
    values = {}
    for written, value in table.items():
        key = re.sub("[- ]", "_", written.strip().lower())
        if key not in known:
            raise UsageError(_unknown(written, key, section, known))
        if key in values:
            raise UsageError(f"[{section}] {key} is given twice" if section else f"[{key}] is given twice")
        values[key] = value
    return values


def _as_meant(hint: Any, value: Any, folder: Path) -> Any:
    """One value stands for a list of one, a choice may have capitals, and a path starts at `folder`."""
    if get_origin(hint) is tuple and not isinstance(value, list):
        return [value]
    if isinstance(value, str) and get_origin(hint) is Literal:
        return value.lower()
    if isinstance(value, str) and Path in (hint, *get_args(hint)):
        return (folder / expanded(value)).absolute()
    return value


def _unknown(written: str, key: str, section: str, known: Collection[str]) -> str:
    for name, kind in SECTIONS.items():
        if key in get_type_hints(kind):
            return f"{written} belongs under [{name}]"
    problem = f"[{section}] has no setting {written}" if section else f"there is no section [{written}]"
    close = get_close_matches(key, known, n=1)
    return f"{problem}; did you mean {close[0]}?" if close else f"{problem}; choose from {', '.join(known)}"


def _problem(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors as a sentence about the key."""
    if not error["loc"]:
        return str(error["msg"]).removeprefix("Value error, ")
    expected = _EXPECTED.get(error["type"], error["msg"].removeprefix("Input should be "))
    if error["type"] == "literal_error":
        expected = "one of " + expected.replace("'", "").replace(" or ", ", ")
    return f"{error['loc'][0]} must be {expected}, not {error['input']!r}"

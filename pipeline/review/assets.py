"""The page's own files. Scripts and styles are each sent as one, since requests dominate its load time."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

STATIC = Path(__file__).resolve().parent / "static"
STYLES = ("base", "frame", "controls", "tiles", "dialogs", "viewer", "screens", "guide")
"""Later ones win."""

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(.+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|const|class) (\w+))", re.MULTILINE)


def assets() -> dict[str, tuple[str, str]]:
    """Each address's media type and text."""
    return {
        "/": ("text/html", _text(STATIC / "index.html")),
        "/icon.svg": ("image/svg+xml", _text(STATIC / "icon.svg")),
        "/page.css": ("text/css", "".join(_text(STATIC / "css" / f"{name}.css") for name in STYLES)),
        "/page.js": ("text/javascript", _joined(STATIC / "js")),
    }


def _joined(folder: Path) -> str:
    """The modules as one script, with a block for each, after those that it imports."""
    sources = {path: _text(path) for path in sorted(folder.rglob("*.js"))}
    needs = {
        path: [(path.parent / target).resolve() for _, target in _IMPORT.findall(source)]
        for path, source in sources.items()
    }

    def entry(path: Path) -> str:
        return f'modules["{path.resolve().relative_to(folder).as_posix()}"]'

    def block(path: Path) -> str:
        exported = ", ".join(name for _, name in _EXPORT.findall(sources[path]))
        body = _IMPORT.sub(lambda line: f"const {line[1]} = {entry(path.parent / line[2])};", sources[path])
        body = _EXPORT.sub(r"\1", body)
        return f"{{\n{body}{entry(path)} = {{ {exported} }};\n}}\n"

    return "const modules = {};\n" + "".join(map(block, TopologicalSorter(needs).static_order()))


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")

"""Names the grouped people from names without boxes and from portraits, and parts namesakes.

With no new names or faces to consider, it loads no numerical library.
"""

from collections.abc import Callable

from facekin.pipeline.library import Library
from facekin.pipeline.library.changes import changes
from facekin.pipeline.library.decisions.imported import latest_import
from facekin.pipeline.library.scanned.photo_tags import UNTRIED, has_loose_names

CHECKED_IMPORT, TRIED_AT = "checked_import", "names_tried_at"
"""Settings: the latest import that was checked for namesakes, and the counts of changes at the last try."""


def apply_names(library: Library, regroup: Callable[[], object]) -> list[str]:
    """Applies what is clear, calling `regroup` after each change. Returns lines that say what it did.

    Call it when the grouping is up to date. Each kind of source makes at most one decision.
    """
    checked = library.get(CHECKED_IMPORT) or 0
    has_imports = latest_import(library) > checked
    is_new = library.get(UNTRIED) or library.get(TRIED_AT) != list(changes(library)[:2])
    has_names = is_new and has_loose_names(library)
    if not (has_imports or has_names):
        return []
    from facekin.pipeline.grouping.name_sources import NameSources

    steps: list[Callable[[NameSources], list[str]]] = []
    steps += [lambda sources: sources.part_namesakes(checked)] if has_imports else []
    steps += [NameSources.from_portraits, NameSources.from_photo_tags] if has_names else []
    lines, sources = [], None
    for step in steps:
        sources = sources or NameSources(library)
        lines += step(sources)
        if changes(library).decisions != sources.snapshot.changes.decisions:
            regroup()
            sources = None
    with library.writing():
        library.set(CHECKED_IMPORT, latest_import(library))
        library.set(TRIED_AT, list(changes(library)[:2]))
        library.set(UNTRIED, False)
    return lines

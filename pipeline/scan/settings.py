"""The `[scan]` section of a config."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ScanSettings:
    exclude: tuple[str, ...] = ()
    """Patterns to leave out, as for `--exclude`."""
    timeout: float = 120.0
    """Seconds for one photo: ten times what a 200-megapixel HEIC takes on a slow core."""
    videos: bool = True
    """Whether to scan videos too."""

    def __post_init__(self) -> None:
        if not 0 < self.timeout <= 86_400:
            raise ValueError(f"timeout must be above 0 and at most 86400 seconds, not {self.timeout:g}")

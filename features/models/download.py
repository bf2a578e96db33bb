"""Downloading one file with Hugging Face's client, which brings retries, proxies and certificates."""

import logging
import os
from collections.abc import Callable
from pathlib import Path

Progress = Callable[[str, int, int], None]
"""Called during a download with the file's name, the bytes so far and the bytes in all."""

HUB = "https://huggingface.co"
"""`HF_ENDPOINT` replaces it, for a mirror."""
STALL_SECONDS = 20
"""The silence that ends one request. Each redirect is a request of its own."""
RETRIES = 5
"""For a busy server (429, 503 and the like), and again for a connection that breaks midway."""
FIRST_WAIT = 1.0
"""Seconds before the first retry. The wait doubles, unless the server says how long."""


def download(url: str, path: Path, progress: Progress | None) -> str | None:
    """Write what `url` holds to `path`, and return None; or return why that failed.

    The request is a plain GET, with no token and none of the client's telemetry headers.
    """
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # Read once, on import.
    from huggingface_hub.utils import http_stream_backoff  # type: ignore[attr-defined]

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    url = url.replace(HUB, os.environ.get("HF_ENDPOINT", "").rstrip("/") or HUB, 1)
    problem = None
    with path.open("wb", buffering=0) as file:
        for attempt in range(1 + RETRIES):
            start = file.tell()
            try:
                with http_stream_backoff(
                    "GET",
                    url,
                    headers={"Range": f"bytes={start}-"} if start else {},
                    timeout=STALL_SECONDS,
                    follow_redirects=True,
                    max_retries=RETRIES,
                    base_wait_time=FIRST_WAIT,
                    retry_on_exceptions=(),
                    retry_on_status_codes=(408, 429, 500, 502, 503, 504),
                ) as response:
                    if response.is_error:
                        return f"the server answered {response.status_code} {response.reason_phrase}"
                    if response.status_code != 206:  # The server ignores ranges.
                        file.truncate(file.seek(0))
                    total = file.tell() + int(response.headers.get("Content-Length", 0))
                    for chunk in response.iter_bytes(1 << 16):
                        file.write(chunk)
                        if progress:
                            progress(path.name, file.tell(), max(total, file.tell()))
                return None
            except Exception as error:  # The client's versions use different HTTP libraries.
                problem = str(error).strip().partition("\n")[0] or type(error).__name__
                if attempt and not file.tell():
                    break  # Two tries brought nothing: with no network, say so at once.
    return problem

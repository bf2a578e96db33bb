"""Times `facekin scan` beside the OpenCV recipe and facenet-pytorch, each with one process per core.

    python -m benchmarks.scan [--count 240] [--kinds jpeg heic ...] [--enlarged FOLDER] [--torch PYTHON]

Times include start-up. It needs ../shared, and Linux or macOS. facenet-pytorch is timed on the 12 MP JPEGs
if this Python, or the one given with --torch, has it.
"""

import argparse
import importlib.util
import io
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from PIL import Image

from benchmarks import markdown
from facekin.features.models.face_model import FaceModel
from facekin.features.models.files import SFACE, YUNET, prepare
from facekin.pipeline.scan.pool import ONE_THREAD, available_cores
from scripts.fetch_test_models import fetch

SHARED = Path(__file__).resolve().parents[2] / "shared"
ARTEMIS = SHARED / "data" / "artemis"
KINDS = {
    "jpeg": "12 MP JPEG",
    "album": "1600 px JPEG",
    "small": "250 px JPEG",
    "heic": "12 MP HEIC",
    "raw": "12 MP DNG with a preview",
    "mosaic": "12 MP DNG without",
}
ENCODED = 8
"""Photos that are turned into HEIC and DNG. That is slow, so each is then saved several times."""
MEASURES = ("Photos/s", "CPU ms a photo", "Peak MB", "Faces", "Labelled found")
FACEKIN = [sys.executable, "-m", "facekin"]


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of the largest process."""


def timed(commands: list[list[object]]) -> Timing:
    start, uses = time.perf_counter(), []
    with tempfile.TemporaryFile() as log:
        options = {"env": os.environ | ONE_THREAD, "stdout": log, "stderr": log}
        for process in [subprocess.Popen(list(map(str, command)), **options) for command in commands]:
            _, process.returncode, use = os.wait4(process.pid, 0)
            uses.append(use)
            if process.returncode:
                log.seek(0)
                raise SystemExit(log.read().decode())
    peak = max(use.ru_maxrss for use in uses) / (1 << (20 if sys.platform == "darwin" else 10))
    return Timing(time.perf_counter() - start, sum(use.ru_utime + use.ru_stime for use in uses), peak)


def encode(path: Path, kind: str) -> bytes:
    import pillow_heif

    from benchmarks.dng import dng

    image = Image.open(path)
    if kind != "heic":
        return dng(image, image.size if kind == "raw" else None)
    file = io.BytesIO()
    pillow_heif.from_pillow(image).save(file, quality=50, tile_size=512, enc_params={"preset": "ultrafast"})
    return file.getvalue()


def make_photos(kind: str, count: int, enlarged: Path, folder: Path) -> None:
    folder.mkdir()
    source = {"album": ARTEMIS, "small": SHARED / "data" / "lfw1500"}.get(kind, enlarged)
    paths = sorted(source.rglob("*.jpg"))[: count * 4 if kind == "small" else count]
    if kind in ("jpeg", "album", "small"):
        for path in paths:
            (folder / path.name).write_bytes(path.read_bytes())
        return
    for path in paths[:ENCODED]:
        data = encode(path, kind)
        for copy in range(max(1, count // ENCODED // 5)):
            # An empty box, ignored by decoders, so that facekin cannot skip the file as a copy.
            name = f"{path.stem}-{copy}.{'heic' if kind == 'heic' else 'dng'}"
            (folder / name).write_bytes(data + b"\0\0\0\x08free" * copy)


def write_peer_models(models: Path, yunet: Path, sface: Path) -> None:
    """The same networks with float weights, which OpenCV needs. facekin's own are made ready too."""
    from facekin.features.models.fold import Graph

    yunet.write_bytes(Graph(models / YUNET.name).to_bytes([1, 3, "height", "width"]))
    sface.write_bytes(Graph(models / SFACE.name).to_bytes([1, 3, 112, 112]))
    prepare(FaceModel(folder=models))


def longer(photo: Path) -> int:
    with Image.open(photo) as image:
        return max(image.size)


def found_share(boxes: pd.DataFrame, photos: Path) -> float:
    """Of the faces that the Artemis table labels with a person."""
    truth = pd.read_parquet(SHARED / "data" / "tables" / "artemis.parquet")
    scales = {p.name: longer(ARTEMIS / p.name) / longer(p) for p in photos.iterdir()}
    boxes = boxes.assign(photo=[Path(photo).name for photo in boxes.photo], person=0)
    boxes[list("xywh")] = boxes[list("xywh")].mul(boxes.photo.map(scales), axis=0)
    score_boxes = runpy.run_path(str(SHARED / "tools" / "score.py"))["score_boxes"]
    return score_boxes(truth[truth.photo.isin(scales)], boxes)["found"]


def contest(
    photos: Path, models: Path, peers: list[tuple], workers: int
) -> Iterator[tuple[str, Timing, pd.DataFrame]]:
    library = ["--library", photos.with_suffix(".library")]
    timing = timed([[*FACEKIN, "scan", photos, *library, "--models", models, "--workers", workers]])
    timed([[*FACEKIN, "export", "faces", *library, "--out", photos.with_suffix(".csv")]])
    yield "facekin", timing, pd.read_csv(photos.with_suffix(".csv"))
    outs = [photos.with_suffix(f".{share}.csv") for share in range(workers)]
    for title, python, peer, *files in peers:
        program = [python, "-m", "benchmarks.scan_peers", peer, photos]
        timing = timed([[*program, share, workers, out, *files] for share, out in enumerate(outs)])
        yield title, timing, pd.concat(map(pd.read_csv, outs), ignore_index=True)


def main() -> None:
    has_torch = importlib.util.find_spec("facenet_pytorch")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=240, help="JPEGs; 4 times as many small, a fifth else")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--enlarged", type=Path, help="what ../shared/tools/enlarge.py wrote, to save time")
    parser.add_argument("--torch", default=has_torch and sys.executable, metavar="PYTHON")
    parser.add_argument("--workers", type=int, default=available_cores())
    given = parser.parse_args()
    models = Path(os.environ.get("FACEKIN_MODELS") or fetch())
    # Files are made in another process, because a child's peak memory starts from its parent's.
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1) as maker:
        scratch = Path(name)
        enlarged, files = given.enlarged or scratch / "enlarged", (scratch / "y.onnx", scratch / "s.onnx")
        if not given.enlarged and set(given.kinds) - {"album", "small"}:
            subprocess.run([sys.executable, SHARED / "tools" / "enlarge.py", enlarged], check=True)
        maker.submit(write_peer_models, models, *files).result()
        print(markdown.heading(["Files", "Program", *MEASURES, "facekin's lead", "In CPU time"]))
        for kind in given.kinds:
            photos = scratch / kind
            maker.submit(make_photos, kind, given.count, enlarged, photos).result()
            count = len(list(photos.iterdir()))
            peers = [("OpenCV recipe, score 0.6", sys.executable, "opencv-0.6", *files)]
            if kind == "jpeg":
                peers.append(("OpenCV recipe, score 0.9", sys.executable, "opencv-0.9", *files))
                peers += [("facenet-pytorch", given.torch, "facenet")] * bool(given.torch)
            ours = None
            for title, timing, boxes in contest(photos, models, peers, given.workers):
                ours = ours or timing
                found = f"{found_share(boxes, photos):.1%}" if kind in ("jpeg", "album") else ""
                speed = f"{count / timing.seconds:.1f}", round(timing.cpu_seconds / count * 1000)
                lead = f"{timing.seconds / ours.seconds:.2f}", f"{timing.cpu_seconds / ours.cpu_seconds:.2f}"
                cells = (title, *speed, round(timing.megabytes), len(boxes), found, *lead)
                print(markdown.row([f"{count} x {KINDS[kind]}", *cells]), flush=True)


if __name__ == "__main__":
    main()

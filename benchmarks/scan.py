"""Times `facekin scan` and `run` beside the OpenCV recipe and facenet-pytorch, with one process per core.

    python -m benchmarks.scan [--count 240] [--kinds jpeg heic ...] [--enlarged FOLDER] [--torch PYTHON]

Each ratio is to the recipe at score 0.6. Times include start-up.
`facekin run` also describes and groups the faces, so the models folder needs DINOv2.

It needs ../shared, and Linux or macOS. facenet-pytorch is timed on the 12 MP JPEGs
if this Python, or the one given with --torch, has it.
"""

import argparse
import importlib.util
import io
import itertools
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
from PIL import Image, ImageOps

from benchmarks import markdown
from facekin.features.models.face_model import FaceModel
from facekin.features.models.files import SFACE, YUNET, appearance_weights, folded, prepare
from facekin.pipeline.scan.pool import ONE_THREAD, available_cores
from scripts.fetch_test_models import fetch

SHARED = Path(__file__).resolve().parents[2] / "shared"
ARTEMIS = SHARED / "data" / "artemis"
KINDS = {
    "jpeg": "12 MP JPEG",
    "album": "1600 px JPEG",
    "small": "250 px JPEG",
    "iphone": "12 MP iPhone HEIC",
    "heic": "12 MP HEIC",
    "raw": "12 MP DNG with a preview",
    "mosaic": "12 MP DNG without",
    "h264": "10 s of 1080p H.264",
    "hevc": "10 s of 1080p HEVC",
}
ENCODED = 8
"""Photos that are turned into HEIC. That is slow, so each is then saved several times."""
IPHONE = ("iphone_15_pro_rot.heic", "iphone_7_exif_orient_6.heic")
CLIPS = {"doorway.mp4": 5, "cuts.mp4": 0}
"""Sample videos, and the second from which ten are enlarged to 1080p."""
CODERS = {
    "h264": ("libx264", 15_000_000, {"preset": "veryfast", "x264-params": "keyint=30:scenecut=0:bframes=1"}),
    "hevc": (
        "libx265",
        8_000_000,
        {"preset": "ultrafast", "x265-params": "keyint=30:scenecut=0:log-level=0"},
    ),
}
"""Bits a second and a key frame each second, as phones record."""
MEASURES = ("Files/s", "CPU ms a file", "Peak MB", "Faces", "Labelled found")
FACEKIN = [sys.executable, "-m", "facekin"]


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of the largest process."""


def timed(commands: list[list[object]]) -> Timing:
    start, uses = time.perf_counter(), []
    with tempfile.TemporaryFile() as log:
        launch = {"env": os.environ | ONE_THREAD, "stdout": log, "stderr": log}
        for process in [subprocess.Popen(list(map(str, command)), **launch) for command in commands]:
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


def encode_clip(path: Path, kind: str) -> bytes:
    import av

    coder, bit_rate, options = CODERS[kind]
    with av.open(path) as source, av.open(file := io.BytesIO(), "w", "mp4") as target:
        stream = target.add_stream(coder, 30, options, width=1920, height=1080, bit_rate=bit_rate)
        first = 30 * CLIPS[path.name]
        for frame in itertools.islice(source.decode(video=0), first, first + 300):
            image = ImageOps.fit(frame.to_image(), (1920, 1080), Image.Resampling.BILINEAR)
            target.mux(stream.encode(av.VideoFrame.from_image(image)))
        target.mux(stream.encode())
    return file.getvalue()


def make_photos(kind: str, count: int, enlarged: Path, folder: Path) -> None:
    """Fills `folder` with files of one of the `KINDS`."""
    folder.mkdir()
    source = {"album": ARTEMIS, "small": SHARED / "data" / "lfw1500"}.get(kind, enlarged)
    paths = sorted(source.rglob("*.jpg"))[: count * 4 if kind == "small" else count]
    if kind in ("jpeg", "album", "small"):
        for path in paths:
            (folder / path.name).write_bytes(path.read_bytes())
        return
    if kind in CODERS:
        clips = [encode_clip(SHARED / "data" / "videos" / name, kind) for name in CLIPS]
        # An empty box, which decoders ignore, keeps facekin from skipping a file as a copy.
        files = (clips[n % len(clips)] + b"\0\0\0\x08free" * n for n in range(max(2, count // 20)))
    elif kind in ("raw", "mosaic"):
        files = (encode(path, kind) for path in paths[: count // 4])
    else:
        real = (SHARED.joinpath("data", "formats", name).read_bytes() for name in IPHONE)
        photos = list(real if kind == "iphone" else (encode(path, kind) for path in paths[:ENCODED]))
        swaps = itertools.islice(itertools.combinations(range(16), 2), count // 2 // len(photos))
        files = (with_tiles_swapped(photo, *swap) for swap in swaps for photo in photos)
    suffix = "mp4" if kind in CODERS else "dng" if kind in ("raw", "mosaic") else "heic"
    for number, data in enumerate(files):
        (folder / f"{number}.{suffix}").write_bytes(data)


def with_tiles_swapped(heic: bytes, first: int, second: int) -> bytes:
    """The same work to decode, but other pixels, so that facekin cannot skip the file as a copy."""
    data = bytearray(heic)
    a, b = (slice(start := heic.index(b"dimg") + 8 + 2 * tile, start + 2) for tile in (first, second))
    data[a], data[b] = data[b], data[a]
    return bytes(data)


def write_peer_models(models: Path, yunet: Path, sface: Path) -> None:
    """The same networks with float weights, which OpenCV needs. facekin's own are made ready too."""
    from facekin.features.models.fold import Graph

    yunet.write_bytes(Graph(models / YUNET.name).to_bytes([1, 3, "height", "width"]))
    sface.write_bytes(Graph(models / SFACE.name).to_bytes([1, 3, 112, 112]))
    prepare(FaceModel(folder=models))
    if not (weights := appearance_weights(models)):
        raise SystemExit(f"{models} lacks DINOv2: run scripts/fetch_test_models.py on it")
    folded(weights, "dinov2")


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
    photos: Path, models: Path, commands: list[str], peers: list[tuple], workers: int
) -> Iterator[tuple[str, Timing, pd.DataFrame]]:
    """The title, timing and boxes of each of facekin's `commands`, and then of each peer."""
    for command in commands:
        library = ["--library", photos.with_suffix(f".{command}")]
        timing = timed([[*FACEKIN, command, photos, *library, "--models", models, "--workers", workers]])
        timed(
            [[*FACEKIN, "export", "faces", *library, "--out", table := photos.with_suffix(f".{command}.csv")]]
        )
        yield f"facekin {command}", timing, pd.read_csv(table)
    outs = [photos.with_suffix(f".{share}.csv") for share in range(workers)]
    for title, python, peer, *files in peers:
        program = [python, "-m", "benchmarks.scan_peers", peer, photos]
        timing = timed([[*program, share, workers, out, *files] for share, out in enumerate(outs)])
        yield title, timing, pd.concat(map(pd.read_csv, outs), ignore_index=True)


def main() -> None:
    has_torch = importlib.util.find_spec("facenet_pytorch")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=240, help="JPEGs; the other kinds go in proportion")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--enlarged", type=Path, help="what ../shared/tools/enlarge.py wrote, to save time")
    parser.add_argument("--torch", default=has_torch and sys.executable, metavar="PYTHON")
    parser.add_argument("--workers", type=int, default=available_cores())
    options = parser.parse_args()
    models = Path(os.environ.get("FACEKIN_MODELS") or fetch())
    # Files are made in another process, because a child's peak memory starts from its parent's.
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1) as maker:
        scratch = Path(name)
        enlarged, files = options.enlarged or scratch / "enlarged", (scratch / "y.onnx", scratch / "s.onnx")
        if not options.enlarged and set(options.kinds) & {"jpeg", "heic", "raw", "mosaic"}:
            subprocess.run([sys.executable, SHARED / "tools" / "enlarge.py", enlarged], check=True)
        maker.submit(write_peer_models, models, *files).result()
        print(markdown.heading(["Files", "Program", *MEASURES, "Times the recipe", "In CPU time"]))
        for kind in options.kinds:
            photos = scratch / kind
            maker.submit(make_photos, kind, options.count, enlarged, photos).result()
            count = len(list(photos.iterdir()))
            peers = [("OpenCV recipe, score 0.6", sys.executable, "opencv-0.6", *files)]
            if kind == "jpeg":
                peers.append(("OpenCV recipe, score 0.9", sys.executable, "opencv-0.9", *files))
                peers += [("facenet-pytorch", options.torch, "facenet")] * bool(options.torch)
            commands = ["scan", "run"] if kind in ("jpeg", "iphone") else ["scan"]
            results = list(contest(photos, models, commands, peers, options.workers))
            recipe = results[len(commands)][1]
            for title, timing, boxes in results:
                found = f"{found_share(boxes, photos):.1%}" if kind in ("jpeg", "album") else ""
                speed = f"{count / timing.seconds:.2f}", round(timing.cpu_seconds / count * 1000)
                lead = (
                    f"{recipe.seconds / timing.seconds:.2f}",
                    f"{recipe.cpu_seconds / timing.cpu_seconds:.2f}",
                )
                cells = (title, *speed, round(timing.megabytes), len(boxes), found, *lead)
                print(markdown.row([f"{count} x {KINDS[kind]}", *cells]), flush=True)


if __name__ == "__main__":
    main()

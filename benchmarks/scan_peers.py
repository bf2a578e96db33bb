"""The programs that `benchmarks.scan` times facekin against. Each process takes a share of a folder.

    python -m benchmarks.scan_peers PEER FOLDER SHARE SHARES OUT MODEL...

They only find and embed faces, and store nothing but the boxes.
"""

import csv
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

VIEW = 1008
RATE = 3
"""Frames a second taken from a video, as facekin does."""


def read(path: Path) -> np.ndarray:
    """BGR at full size. OpenCV reads neither HEIC nor RAW, so those go the quickest usual way."""
    if path.suffix == ".heic":
        import pillow_heif

        pillow_heif.options.DECODE_THREADS = 1
        return np.asarray(pillow_heif.open_heif(path, bgr_mode=True))
    if path.suffix == ".dng":
        import rawpy

        with rawpy.imread(str(path)) as raw:
            preview = raw.extract_thumb().data
            if isinstance(preview, bytes):
                return cv2.imdecode(np.frombuffer(preview, np.uint8), cv2.IMREAD_COLOR)
            return cv2.cvtColor(raw.postprocess(half_size=True, use_camera_wb=True), cv2.COLOR_RGB2BGR)
    return cv2.imread(str(path))


def frames(path: Path) -> Iterator[np.ndarray]:
    """A photo, or `RATE` frames a second of a video. The others are decoded but not converted."""
    if path.suffix != ".mp4":
        yield read(path)
        return
    video = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    step, number = round(video.get(cv2.CAP_PROP_FPS) / RATE), 0
    while video.grab():
        if number % step == 0:
            yield video.retrieve()[1]
        number += 1


def opencv(threshold: float, yunet: str, sface: str):
    detector = cv2.FaceDetectorYN.create(yunet, "", (VIEW, VIEW), threshold)
    embedder = cv2.FaceRecognizerSF.create(sface, "")

    def find(view: np.ndarray) -> list[np.ndarray]:
        detector.setInputSize(view.shape[1::-1])
        _, faces = detector.detect(view)
        for face in () if faces is None else faces:
            embedder.feature(embedder.alignCrop(view, face))
        return [] if faces is None else list(faces[:, :4])

    return find


def facenet_pytorch():
    """InceptionResnetV1 is left untrained, which takes the same time."""
    import torch
    from facenet_pytorch import MTCNN, InceptionResnetV1
    from PIL import Image

    torch.set_num_threads(1)
    detector, embedder = MTCNN(keep_all=True), InceptionResnetV1().eval()

    @torch.inference_mode()
    def find(view: np.ndarray) -> list[np.ndarray]:
        image = Image.fromarray(cv2.cvtColor(view, cv2.COLOR_BGR2RGB))
        boxes, _ = detector.detect(image)
        if boxes is None:
            return []
        embedder(detector.extract(image, boxes, None))
        return list(np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]))

    return find


PEERS = {"opencv-0.6": partial(opencv, 0.6), "opencv-0.9": partial(opencv, 0.9), "facenet": facenet_pytorch}


def main(peer: str, folder: str, share: str, shares: str, out: str, *models: str) -> None:
    cv2.setNumThreads(1)
    find = PEERS[peer](*models)
    with Path(out).open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["photo", "x", "y", "w", "h"])
        for path in sorted(Path(folder).iterdir())[int(share) :: int(shares)]:
            for image in frames(path):
                scale = min(1, VIEW / max(image.shape))
                view = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
                rows.writerows([path.name, *box / scale] for box in find(view))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Videos, written here from a real face or taken from the shared samples."""

import io
import socket
from datetime import datetime
from fractions import Fraction
from itertools import combinations

import av
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from facekin.features.decoding import sampling
from facekin.features.decoding.video import clip_header, frame_at, open_video
from facekin.features.detection.detections import overlap
from facekin.features.errors import UnreadablePhotoError
from facekin.features.metadata.container import container_metadata
from facekin.features.records import CaptureTime

FPS = 15


def write(path, images, codec="libx264", key_every=15, rotation=0, tags=None, setup=None):
    muxer = {"movflags": "faststart+use_metadata_tags"} if path.suffix in (".mp4", ".mov") else {}
    with av.open(path, "w", options=muxer) as file:
        file.metadata.update(tags or {})
        own = {"libx264": {"x264-params": "scenecut=0"}, "libx265": {"x265-params": "log-level=0"}}.get(codec)
        stream = file.add_stream(codec, FPS, own and own | {"preset": "veryfast", "crf": "18"})
        coder = stream.codec_context
        (coder.width, coder.height), coder.gop_size, coder.thread_count = images[0].size, key_every, 1
        if rotation:
            stream.set_display_rotation(rotation)
        if setup:
            setup(coder)
        for image in images:
            frame = av.VideoFrame.from_image(image)
            file.mux(stream.encode(frame.reformat(format=coder.pix_fmt, dst_colorspace=1 if setup else None)))
        file.mux(stream.encode())
    return path


def counting(count):
    """Frames that show their own number in eight black or white bars."""
    bars = np.unpackbits(np.arange(count, dtype=np.uint8)[:, None], axis=1) * np.uint8(255)
    return [
        Image.fromarray(row[None]).resize((128, 64), Image.Resampling.NEAREST).convert("RGB") for row in bars
    ]


def number(pixels):
    return int(np.packbits(np.asarray(pixels)[32, 8::16, 1] > 128)[0])


@pytest.fixture(scope="module")
def stage(portrait):
    """A frame with the portrait's head at each of some places."""
    head = portrait.crop((130, 10, 320, 250)).resize((152, 192))

    def frame(*lefts):
        image = Image.new("RGB", (480, 272), (90, 110, 120))
        for left in lefts:
            image.paste(head, (left, 40))
        return image

    return frame


@pytest.mark.parametrize(
    ("name", "codec", "key_every"),
    [
        ("a.mp4", "libx264", 15),
        ("a.mp4", "libx264", 250),
        ("a.mov", "libx265", 22),
        ("a.mkv", "libx264", 7),
        ("a.mts", "libx264", 15),
        ("a.avi", "mjpeg", 1),
        ("a.avi", "mpeg4", 12),
        ("a.mpg", "mpeg2video", 12),
        ("a.wmv", "wmv2", 30),
        ("a.webm", "libvpx-vp9", 30),
    ],
)
def test_samples_are_evenly_spread_and_are_the_frames_at_their_times(tmp_path, name, codec, key_every):
    setup = (lambda coder: setattr(coder, "pix_fmt", "yuvj420p")) if codec == "mjpeg" else None
    path = write(tmp_path / name, counting(90), codec, key_every, setup=setup)
    with open_video(path) as video:
        samples = [(second, number(pixels)) for second, pixels in video.samples()]
    assert (video.size, video.flags, video.duration) == ((128, 64), (), pytest.approx(6, abs=0.2))
    assert 16 <= len(samples) <= 19
    assert np.diff([second for second, _ in samples]).max() < 0.7
    assert [shown for _, shown in samples] == [round(second * FPS) for second, _ in samples]
    assert [number(frame_at(path, second, 128)) for second, _ in samples[::4]] == [n for _, n in samples[::4]]
    assert number(frame_at(path, 1e4, 128)) == 89


@pytest.mark.parametrize("key_every", [15, 250])
def test_a_long_video_is_thinned_from_end_to_end(tmp_path, monkeypatch, key_every):
    monkeypatch.setattr(sampling, "MAX_FRAMES", 12)
    with open_video(write(tmp_path / "a.mp4", counting(240), key_every=key_every)) as video:
        seconds = [second for second, _ in video.samples()]
    assert video.flags == ("thinned",)
    assert 8 <= len(seconds) <= 12
    assert (seconds[0], seconds[-1] > 13) == (0, True)


def test_one_face_for_each_appearance_and_twins_who_overlap_are_two(
    tmp_path, measurer, stage, reference, cosine
):
    walk = [stage(10 + 4 * step) for step in range(30)]
    path = write(tmp_path / "a.mp4", walk + [stage()] * 45 + [stage(20, 300)] * 30)
    video = measurer.measure_video(path)
    alone, *twins = video.faces
    assert (len(twins), video.duration, video.flags) == (2, 7, ())
    assert alone.span[0] <= alone.second <= alone.span[1] < 2
    assert all(twin.span == pytest.approx((5, 6.7), abs=0.3) for twin in twins)
    assert all(cosine(face.embedding, reference.embedding) > 0.85 for face in video.faces)
    (again,) = measurer.measure_video_boxes(path, [(alone.second, alone.box)])
    assert (again.second, again.box, again.score > 0.85) == (alone.second, alone.box, True)


def test_another_person_in_the_same_place_after_a_cut_is_another_face(tmp_path, measurer, shared_data):
    people = sorted((shared_data / "lfw1500").iterdir())[:4]
    stills = [
        Image.open(min(person.iterdir())).crop((50, 50, 200, 200)).resize((256, 256)) for person in people
    ]
    faces = measurer.measure_video(
        write(tmp_path / "a.mp4", [each for each in stills for _ in range(FPS)])
    ).faces
    assert [int(face.second) for face in faces if face.box[2] > 100] == [0, 1, 2, 3]


@pytest.mark.parametrize(("rotation", "code"), [(90, 8), (180, 3), (270, 6)])
def test_rotation(tmp_path, measurer, stage, rotation, code):
    path = write(tmp_path / "a.mov", [stage(20).rotate(-rotation, expand=True)] * 3, rotation=rotation)
    video = measurer.measure_video(path)
    assert (video.width, video.height, video.orientation) == (480, 272, code)
    assert video.faces[0].box[:2] == pytest.approx((58, 82), abs=12)
    assert np.abs(np.asarray(frame_at(path, 0, 480), float) - stage(20)).mean() < 4


def test_pixels_that_are_not_square(tmp_path, stage):
    def anamorphic(coder):
        coder.sample_aspect_ratio = Fraction(3, 2)

    path = write(tmp_path / "a.mp4", [stage(20).resize((320, 272))] * 3, setup=anamorphic)
    assert np.abs(np.asarray(frame_at(path, 0, 480), float) - stage(20)).mean() < 6


@pytest.mark.parametrize(
    ("transfer", "grey", "white"), [(18, 0.38, 0.75), (16, 0.38, 0.58)], ids=["HLG", "PQ"]
)
def test_hdr_grey_and_white_look_as_they_do_in_a_photo(tmp_path, transfer, grey, white):
    def hdr(coder):
        coder.pix_fmt, coder.color_trc, coder.color_primaries, coder.colorspace = (
            "yuv420p10le",
            transfer,
            9,
            9,
        )

    card = Image.fromarray(np.uint8([[0, 255 * grey, 255 * white]])).resize(
        (192, 64), Image.Resampling.NEAREST
    )
    shown = np.asarray(
        frame_at(write(tmp_path / "a.mov", [card.convert("RGB")] * 2, "libx265", setup=hdr), 0, 192)
    )
    # ITU-R BT.2408 gives the signals of a grey card, 26 cd/m2, and of white, 203: that grey is 100 in sRGB.
    assert shown[32, 32::64, 1] == pytest.approx([0, 100, 244], abs=12)


def test_a_video_cut_short_yields_what_it_can(tmp_path, measurer, stage):
    path = write(tmp_path / "a.mp4", [stage(10 + step) for step in range(90)])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    video = measurer.measure_video(path)
    assert (len(video.faces), video.flags) == (1, ("truncated",))
    assert 1 < video.duration < 4


def test_a_recording_that_starts_between_key_frames(tmp_path):
    path = write(tmp_path / "a.mts", counting(60))
    path.write_bytes(path.read_bytes()[188 * 10 :])
    with open_video(path) as video:
        shown = [number(pixels) for _, pixels in video.samples()]
    assert (shown[0], shown[-1] > 50) == (15, True)


@pytest.fixture(scope="module")
def small_videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return [write(folder / name, counting(30)) for name in ("a.mp4", "a.mkv", "a.mts", "a.avi")]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.integers(0, 3), st.dictionaries(st.integers(0, 6000), st.integers(0, 255), max_size=8), st.floats(0, 2)
)
def test_a_damaged_video_gives_frames_or_a_reason(small_videos, which, changes, share):
    data = bytearray(small_videos[which].read_bytes())
    for place, value in changes.items():
        data[place % len(data)] = value
    (path := small_videos[which].with_stem("damaged")).write_bytes(data[: int(share * len(data))])
    try:
        with open_video(path) as video:
            shapes = {pixels.shape[2] for _, pixels in video.samples()}
        frame_at(path, 1, 64)
    except UnreadablePhotoError as error:
        shapes = {3 if str(error) else None}
    assert shapes <= {3}


@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8", "list.ffconcat"])
@pytest.mark.parametrize(
    "playlist",
    ["#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n", "ffconcat version 1.0\nfile {}\n"],
)
def test_a_playlist_opens_neither_a_file_nor_an_address(tmp_path, monkeypatch, name, playlist):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "private.ts", counting(30))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in ("private.ts", f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"):
            (tmp_path / name).write_text(playlist.format(target))
            with pytest.raises(UnreadablePhotoError, match="unsupported kind"):
                frame_at(tmp_path / name, 0, 64)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_sound_alone_is_no_video(tmp_path):
    with av.open(data := io.BytesIO(), "w", "mp4") as file:
        stream = file.add_stream("aac", 8000)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 4000), np.int16), layout="mono")
        silence.sample_rate = 8000
        file.mux([*stream.encode(silence), *stream.encode()])
    (tmp_path / "a.mp4").write_bytes(data.getvalue())
    with pytest.raises(UnreadablePhotoError, match="no video"):
        frame_at(tmp_path / "a.mp4", 0, 64)
    assert clip_header(tmp_path / "a.mp4") == (None, None)


def test_the_containers_tags(tmp_path, measurer):
    apple = {
        "creationdate": "2020-10-18T14:05:09+0545",
        "model": "Phone",
        "location.ISO6709": "-33.9+018.4+012.0/",
    }
    tags = {
        f"com.apple.quicktime.{key}": value for key, value in (apple | {"content.identifier": "A1"}).items()
    }
    path = write(tmp_path / "a.mov", counting(3), tags=tags | {"creation_time": "2022-02-03T04:05:06Z"})
    found = measurer.measure_video(path).metadata
    assert found.time == CaptureTime(datetime(2020, 10, 18, 14, 5, 9), "video", utc_offset=345)
    assert (found.model, found.latitude, found.longitude) == ("Phone", -33.9, 18.4)
    assert clip_header(path) == ("A1", pytest.approx(0.2))


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({}, CaptureTime(datetime(2020, 10, 18, 5, 5, 9), "container", utc_offset=0)),
        ({"date": "2019"}, CaptureTime(datetime(2020, 10, 18, 5, 5, 9), "container", utc_offset=0)),
        (
            {"com.samsung.android.utc_offset": "+0900"},
            CaptureTime(datetime(2020, 10, 18, 14, 5, 9), "video", utc_offset=540),
        ),
        ({"creation_time": "2020-10-18 14:05:09"}, CaptureTime(datetime(2020, 10, 18, 14, 5, 9), "video")),
        ({"creation_time": "1970-01-01T00:00:00.000000Z"}, None),
    ],
)
def test_a_creation_time_is_utc_unless_the_zone_is_known(tags, expected):
    assert container_metadata({"creation_time": "2020-10-18T05:05:09.000000Z"} | tags).time == expected


@pytest.mark.parametrize(
    ("name", "size", "local", "offset"),
    [
        ("IMG_7943_HEVC.MOV", (480, 640), "2026-03-23T15:57:19", 60),
        ("ipad_hevc_rotated_90.mov", (720, 1280), "2023-09-22T18:34:05", 120),
        ("iphone_5_two_dates.mov", (1920, 1080), "2015-01-19T12:45:11", -480),
        ("cartoon_rotated_270.mp4", (60, 80), "2019-02-15T21:13:20", 0),
    ],
)
def test_real_clips(measurer, shared_data, name, size, local, offset):
    video = measurer.measure_video(shared_data / "videos" / name)
    time = video.metadata.time
    assert ((video.width, video.height), time.local.isoformat(), time.utc_offset) == (size, local, offset)
    assert video.flags == ()


def test_a_live_photos_still_and_clip_share_an_identifier(measurer, shared_data):
    still = measurer.measure((shared_data / "videos" / "IMG_7943.HEIC").read_bytes())
    assert len(still.live_id) == 36
    assert still.live_id == clip_header(shared_data / "videos" / "IMG_7943_HEVC.MOV").live_id


def test_everyone_who_passes_the_doorway_is_found_and_nobody_beside_themselves(measurer, shared_data):
    truth = pd.read_csv(shared_data / "videos" / "doorway.csv")
    faces, seen = measurer.measure_video(shared_data / "videos" / "doorway.mp4").faces, []
    for face in faces:
        rows = truth[truth.frame == round(30 * face.second)]
        fits = np.array([overlap(face.box, box) for box in rows[list("xywh")].to_numpy(float)])
        seen += [(person, face.span) for person in rows.person[fits > 0.4]]
    assert (len({person for person, _ in seen}), len(faces) <= 40) == (24, True)
    assert not any(
        a == b and one[0] <= two[1] and two[0] <= one[1] for (a, one), (b, two) in combinations(seen, 2)
    )

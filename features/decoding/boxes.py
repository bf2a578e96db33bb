"""The boxes of an ISO base media file, such as HEIF and JPEG XL."""

from collections.abc import Iterator


def boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """The type and the content of each box, in order. The last may be cut short."""
    while len(data) >= 8:
        size, header = int.from_bytes(data[:4]), 8
        if size == 1:
            size, header = int.from_bytes(data[8:16]), 16
        size = max(size, header) if size else len(data)
        yield bytes(data[4:8]), data[header:size]
        data = data[size:]


class Fields:
    """Reads big-endian numbers one after another."""

    def __init__(self, data: memoryview) -> None:
        self._data = data

    def __call__(self, size: int) -> int:
        """The next number of `size` bytes. Raises `ValueError` past the end."""
        if size > len(self._data):
            raise ValueError("a box is cut short")
        number, self._data = int.from_bytes(self._data[:size]), self._data[size:]
        return number

"""A reader for the model file, written from docs/model-file.md."""

import struct
import zlib

import numpy as np

HEADER = 20


def resealed(contents):
    """The same bytes with a correct length and checksum."""
    body = contents[:12] + struct.pack("<Q", len(contents) - HEADER - 4) + contents[HEADER:-4]
    return body + struct.pack("<I", zlib.crc32(body))


class Reader:
    def __init__(self, contents):
        assert contents[:12] == b"\x89LPDCS\r\n\x01\0\0\0"
        assert contents == resealed(contents)
        self.left = contents[HEADER:-4]

    def take(self, dtype, count=1):
        values = np.frombuffer(self.left, dtype, count)
        self.left = self.left[values.nbytes :]
        return values

    def count(self):
        return int(self.take("<u8")[0])

    def array(self, dtype="<f8"):
        return self.take(dtype, self.count())

    def table(self):
        rows, columns = self.count(), self.count()
        return self.take("<f8", rows * columns).reshape(rows, columns)

    def text(self):
        return self.array("u1").tobytes().decode()

    def each(self, read):
        return [read() for _ in range(self.count())]


def read_adaptive(contents):
    file = Reader(contents)
    file.each(file.text), file.take("?"), file.each(file.text), file.text()
    assert file.take("u1") == 2
    file.take("?"), file.array(), file.take("?"), file.take("<i8")
    state = {
        "mean": file.array(),
        "deviation": file.array(),
        "points": file.table(),
        "y": file.array("<i2"),
        "row_numbers": file.array("<i4"),
        "knots": file.each(file.array),
        "ranks": file.each(file.array),
        "metric": file.array(),
        "trend_features": file.array("<i4"),
        "trend": file.table(),
        "floor": file.take("<f8")[0],
        "weights": file.array(),
        "offsets": file.array(),
    }
    assert not file.left
    return state

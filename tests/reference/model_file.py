"""A reader and a writer for the model file, written from docs/model-file.md."""

import struct
import zlib

import numpy as np

HEADER = 20
START = b"\x89LPDCS\r\n\x02\0\0\0"


def resealed(contents):
    """The same bytes with a correct length and checksum."""
    body = contents[:12] + struct.pack("<Q", len(contents) - HEADER - 4) + contents[HEADER:-4]
    return body + struct.pack("<I", zlib.crc32(body))


class Reader:
    def __init__(self, payload):
        self.left = payload

    def take(self, dtype, count=1):
        values = np.frombuffer(self.left, dtype, count)
        self.left = self.left[values.nbytes :]
        return values

    def one(self, dtype):
        return self.take(dtype)[0].item()

    def text(self):
        return self.take("u1", self.one("<u4")).tobytes().decode()

    def array(self, dimensions):
        dtype = f"<{chr(self.one('u1'))}{self.one('u1')}"
        shape = self.take("<u8", dimensions).tolist()
        return self.take(dtype, np.prod(shape)).reshape(shape)

    def value(self):
        return {
            "N": lambda: None,
            "T": lambda: True,
            "F": lambda: False,
            "I": lambda: self.one("<i8"),
            "D": lambda: self.one("<f8"),
            "S": self.text,
            "A": lambda: self.array(1),
            "M": lambda: self.array(2),
            "L": lambda: [self.value() for _ in range(self.one("<u4"))],
            "R": lambda: {self.text(): self.value() for _ in range(self.one("<u4"))},
        }[chr(self.one("u1"))]()


def read(contents):
    """The model's record, as dicts, lists and arrays."""
    assert contents[:12] == START
    assert contents == resealed(contents)
    reader = Reader(memoryview(contents)[HEADER:-4])
    record = reader.value()
    assert not reader.left
    return record


def write(record):
    return resealed(START + bytes(8) + encoded(record) + bytes(4))


def encoded(value):
    def counted(items):
        return struct.pack("<I", len(items))

    match value:
        case None:
            return b"N"
        case bool():
            return b"T" if value else b"F"
        case int():
            return b"I" + struct.pack("<q", value)
        case float():
            return b"D" + struct.pack("<d", value)
        case str():
            return b"S" + counted(value.encode()) + value.encode()
        case list():
            return b"L" + counted(value) + b"".join(map(encoded, value))
        case dict():
            fields = (encoded(name)[1:] + encoded(item) for name, item in value.items())
            return b"R" + counted(value) + b"".join(fields)
    head = f"{'AM'[value.ndim - 1]}{value.dtype.kind}{chr(value.itemsize)}".encode()
    return head + np.array(value.shape, "<u8").tobytes() + value.tobytes()

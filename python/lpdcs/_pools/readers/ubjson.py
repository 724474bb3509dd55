"""Universal Binary JSON as XGBoost writes it: every length is 8 bytes, and lists are counted."""

from struct import Struct
from typing import Any

import numpy as np

_FORMATS = {"i": ">b", "U": ">B", "I": ">h", "l": ">i", "L": ">q", "d": ">f", "D": ">d"}
_NUMBERS = {ord(marker): Struct(form) for marker, form in _FORMATS.items()}
_DTYPES = {ord(marker): np.dtype(form) for marker, form in _FORMATS.items()}
_CONSTANTS = {ord("T"): True, ord("F"): False, ord("Z"): None}
_OBJECT, _OBJECT_END, _LIST, _TYPED, _TEXT = b"{}[$S"
_LENGTH = Struct(">xq")


def read_ubjson(data: bytes) -> Any:
    """A list of one type of number becomes an array, which is a view of `data`."""
    return _value(data, 0)[0]


def _text(data: bytes, at: int) -> tuple[str, int]:
    first = at + _LENGTH.size
    end = first + _LENGTH.unpack_from(data, at)[0]
    return data[first:end].decode(), end


def _value(data: bytes, at: int) -> tuple[Any, int]:
    """The value that starts there, and where it ends."""
    marker = data[at]
    at += 1
    if marker == _LIST and data[at] == _TYPED:
        dtype = _DTYPES[data[at + 1]]
        (count,) = _LENGTH.unpack_from(data, at + 3)  # Past "$", the type and "#".
        at += 3 + _LENGTH.size
        numbers = np.frombuffer(data, dtype, count, at)
        return numbers, at + numbers.nbytes
    if marker == _TEXT:
        return _text(data, at)
    if marker == _OBJECT:
        fields = {}
        while data[at] != _OBJECT_END:
            name, at = _text(data, at)
            fields[name], at = _value(data, at)
        return fields, at + 1
    if marker == _LIST:
        (count,) = _LENGTH.unpack_from(data, at + 1)  # Past "#".
        at += 1 + _LENGTH.size
        items = []
        for _ in range(count):
            item, at = _value(data, at)
            items.append(item)
        return items, at
    if marker in _CONSTANTS:
        return _CONSTANTS[marker], at
    number = _NUMBERS[marker]
    return number.unpack_from(data, at)[0], at + number.size

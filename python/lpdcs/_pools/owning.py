"""Deep copies of the user's fitted objects, which later changes to those cannot reach."""

import copy
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from sklearn.base import BaseEstimator

_IMMUTABLE = frozenset({type(None), bool, int, float, str})
_COPYING_HOOKS = (
    *("__new__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"),
    *("__getnewargs__", "__getnewargs_ex__", "__getattr__", "__slots__"),
)
# LightGBM copies a booster through its text, which takes longer to write than all else in a fit.
_UNREAD_TEXTS: WeakKeyDictionary[Any, str] = WeakKeyDictionary()


def own_copy(fitted: Any, will_be_read: bool = False) -> Any:
    """As `copy.deepcopy`. `will_be_read` keeps each booster's text for `take_lightgbm_text`."""
    try:
        return _deep_copy(fitted, {}, will_be_read)
    except (TypeError, RuntimeError, NotImplementedError):
        return fitted  # It holds a lock, a session or the like, and can only be shared.


def take_lightgbm_text(booster: Any) -> str:
    """Its text at its best iteration. A fresh copy has no best, so there that is all of them."""
    return _UNREAD_TEXTS.pop(booster, None) or str(booster.model_to_string())


@cache
def _is_only_attributes(cls: type) -> bool:
    return issubclass(cls, BaseEstimator) and all(
        getattr(cls, hook, None) is getattr(BaseEstimator, hook, None) for hook in _COPYING_HOOKS
    )


def _deep_copy(value: Any, memo: dict[int, Any], will_be_read: bool) -> Any:
    """Most of an estimator is immutable settings, on which `deepcopy` spends most of its time."""
    cls: type = type(value)
    if cls in _IMMUTABLE:
        return value
    if id(value) in memo:
        return memo[id(value)]
    if cls is tuple:
        return tuple(_deep_copy(item, memo, will_be_read) for item in value)
    twin: Any
    if cls is list:
        twin = memo[id(value)] = []
        twin.extend(_deep_copy(item, memo, will_be_read) for item in value)
    elif _is_only_attributes(cls):
        twin = memo[id(value)] = object.__new__(cls)
        vars(twin).update(
            (name, _deep_copy(own, memo, will_be_read)) for name, own in vars(value).items()
        )
    elif will_be_read and (cls.__module__, cls.__name__) == ("lightgbm.basic", "Booster"):
        text = value.model_to_string(num_iteration=-1)
        twin = memo[id(value)] = cls(model_str=text)
        _UNREAD_TEXTS[twin] = text
    else:
        twin = copy.deepcopy(value, memo)
    return twin

"""Tells the prelude of rejected promises that nothing handles.

Without this, a script that calls `main()` and does not await it would fail in silence at every run. The engine has
a hook for it that the binding does not wrap, so this reads the binding's two structs. That is why its version is
pinned: check them against its module.c before raising the pin.
"""

import ctypes
from ctypes import c_bool, c_int, c_int64, c_void_p

import _quickjs


class _Value(ctypes.Structure):
    _fields_ = (("content", c_int64), ("tag", c_int64))


class _ContextData(ctypes.Structure):
    _fields_ = (("runtime", c_void_p), ("context", c_void_p))


class _ObjectData(ctypes.Structure):
    _fields_ = (("owner", c_void_p), ("value", _Value))


_BOOLEAN = 1
_Tracker = ctypes.CFUNCTYPE(None, c_void_p, _Value, _Value, c_bool, c_void_p)
_library = ctypes.CDLL(_quickjs.__file__)
_set_tracker = ctypes.CFUNCTYPE(None, c_void_p, _Tracker, c_void_p)(("JS_SetHostPromiseRejectionTracker", _library))
_call = ctypes.CFUNCTYPE(_Value, c_void_p, _Value, _Value, c_int, c_void_p)(("JS_Call", _library))


def _notify(context: int, promise: _Value, reason: _Value, handled: bool, listener: int) -> None:
    function = _ObjectData.from_address(listener).value
    _call(context, function, function, 3, (_Value * 3)(promise, reason, _Value(handled, _BOOLEAN)))


_tracker = _Tracker(_notify)


def track_rejections(engine: _quickjs.Context, listener: _quickjs.Object) -> None:
    """Call `listener(promise, reason, handled)` when a promise is rejected with no handler, and if it then gets one.

    The listener must return nothing, and the caller must hold it for as long as it uses the engine.
    """
    runtime = _ContextData.from_address(id(engine) + object.__basicsize__).runtime
    _set_tracker(runtime, _tracker, id(listener) + object.__basicsize__)

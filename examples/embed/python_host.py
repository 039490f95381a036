"""A Python program that runs a kpl script on a NumPy array, and takes a view back. Both cross by DLPack, with no copy.

    python3 python_host.py $(pkg-config --variable=libdir kpl)
"""

import ctypes as c
import os
import sys

import numpy as np

SCRIPT = b"""
local kpl = require "kpl"
kpl.configure { space = "openmp" } -- NumPy's arrays are in host memory
local a = kpl.from_dlpack(...)
kpl.parallel_for(kpl.mdrange(a), { a = a }, "a(i, j) = sqrt(a(i, j));")
return a:sum(1):to_dlpack()
"""

lua = c.CDLL("liblua5.4.so.0", c.RTLD_GLOBAL)  # global, since kpl takes Lua's functions from the program
kpl = c.CDLL(os.path.join(*sys.argv[1:2], "libkpl-lua5.4.so.0"))
python = c.pythonapi
lua.luaL_newstate.restype = lua.lua_touserdata.restype = python.PyCapsule_GetPointer.restype = c.c_void_p
lua.lua_tolstring.restype, python.PyCapsule_New.restype = c.c_char_p, c.py_object
FRESH, USED = b"dltensor", b"used_dltensor"  # a capsule keeps the address of its name


class Tensor:
    """A DLManagedTensor in host memory, as np.from_dlpack wants it."""

    def __init__(self, pointer):
        self.capsule = python.PyCapsule_New(c.c_void_p(pointer), FRESH, None)

    def __dlpack__(self, **_):
        return self.capsule

    def __dlpack_device__(self):
        return (1, 0)


def check(status):
    if status:
        raise RuntimeError(lua.lua_tolstring(L, -1, None).decode())


L = c.c_void_p(lua.luaL_newstate())
lua.luaL_openlibs(L)
check(kpl.kpl_lua_open(L, None))

squares = np.arange(12.0).reshape(3, 4) ** 2
capsule = c.py_object(squares.__dlpack__())
check(lua.luaL_loadstring(L, SCRIPT))
lua.lua_pushlightuserdata(L, c.c_void_p(python.PyCapsule_GetPointer(capsule, FRESH)))
python.PyCapsule_SetName(capsule, USED)  # kpl will call the tensor's deleter
check(lua.lua_pcallk(L, 1, 1, 0, None, None))
sums = np.from_dlpack(Tensor(lua.lua_touserdata(L, -1)))

print("the rows add up to", sums.tolist())
assert squares.ravel().tolist() == list(range(12)) and sums.tolist() == [6, 22, 38]
del sums  # its memory goes with the state
lua.lua_close(L)

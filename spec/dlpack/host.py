"""A Python program that hosts kpl, and trades arrays with it through DLPack: host.py LUA_LIBRARY MODULE numpy|cupy"""

import ctypes as c
import importlib
import sys

lua_library, module, library = sys.argv[1:]
xp = importlib.import_module(library)
lua = c.CDLL(lua_library, c.RTLD_GLOBAL)
lua.luaL_newstate.restype = lua.lua_touserdata.restype = c.c_void_p
lua.lua_tolstring.restype = c.c_char_p
L = c.c_void_p(lua.luaL_newstate())
lua.luaL_openlibs(L)

python = c.pythonapi
python.PyCapsule_GetPointer.restype, python.PyCapsule_New.restype = c.c_void_p, c.py_object
FRESH, USED = b"dltensor", b"used_dltensor"
FRESH_VERSIONED, USED_VERSIONED = b"dltensor_versioned", b"used_dltensor_versioned"


def run(code, pointer=None):
    """Runs Lua with the pointer as `...`, and returns the pointer that it returns."""
    lua.lua_settop(L, 0)
    failed = lua.luaL_loadstring(L, code.encode())
    if not failed:
        lua.lua_pushlightuserdata(L, c.c_void_p(pointer))
        failed = lua.lua_pcallk(L, 1, 1, 0, None, None) if hasattr(lua, "lua_pcallk") else lua.lua_pcall(L, 1, 1, 0)
    if failed:
        raise RuntimeError(lua.lua_tolstring(L, -1, None).decode())
    return lua.lua_touserdata(L, -1)


def lend(name, array, versioned=False):
    capsule = c.py_object(array.__dlpack__(max_version=(1, 0)) if versioned else array.__dlpack__())
    pointer = python.PyCapsule_GetPointer(capsule, FRESH_VERSIONED if versioned else FRESH)
    run(f"{name} = kpl.from_dlpack(..., {'{ version = 1 }' if versioned else 'nil'})", pointer)
    python.PyCapsule_SetName(capsule, USED_VERSIONED if versioned else USED)


class View:
    """A Lua expression for a view, as from_dlpack wants it."""

    def __init__(self, expression):
        self.expression = expression

    def __dlpack__(self, **_):
        return python.PyCapsule_New(c.c_void_p(run(f"return {self.expression}:to_dlpack()")), FRESH, None)

    def __dlpack_device__(self):
        return (2 if library == "cupy" else 1, 0)


class VersionedView(View):
    def __dlpack__(self, **_):
        pointer = run(f"return {self.expression}:to_dlpack {{ version = 1 }}")
        return python.PyCapsule_New(c.c_void_p(pointer), FRESH_VERSIONED, None)


run(f"""kpl = package.loadlib([[{module}]], "luaopen_kpl")()
    kpl.configure {{ space = "{"cuda" if library == "cupy" else "openmp"}" }}""")

# A kernel writes into a strided part of the library's array.
theirs = xp.arange(12.0).reshape(3, 4)
part = theirs[:, ::2].T
lend("a", part)
run("""assert(a:stride(0) == 2 and a:stride(1) == 4 and a:get(1, 2) == 10)
    kpl.parallel_for(kpl.mdrange(a), { a = a }, "a(i, j) = -a(i, j);")
    kpl.fence()""")
assert theirs.tolist() == [[0, 1, -2, 3], [-4, 5, -6, 7], [-8, 9, -10, 11]], theirs

# Every type crosses both ways, at the same address.
for name in "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split():
    array = xp.array([1, 2, 3], dtype=name)
    lend("t", array)
    ours = {"float16": "half", "float32": "float", "float64": "double"}.get(name, name)
    run(f"""assert(t:type() == "{ours}" and t[2] == 3)""")
    back = xp.from_dlpack(View("t"))
    array[0] = 9
    assert back.dtype == array.dtype and back.tolist() == [9, 2, 3], name

# So do complex numbers, and a view that runs backwards.
for name in "complex64", "complex128":
    array = xp.array([1 + 2j, 3 - 4j], dtype=name)
    lend("z", array)
    run(f"""assert(z:type() == "{name}" and z[1].re == 3 and z[1].im == -4)""")
    back = xp.from_dlpack(View("z:sub { 1, -1, -1 }"))
    assert back.dtype == array.dtype and back.tolist() == [3 - 4j, 1 + 2j], name

if library == "numpy":
    references = sys.getrefcount(part)
    run("a:free()")
    assert sys.getrefcount(part) == references - 1, "the array was not given back"

# NumPy 2.1 and later trade versioned tensors, which say whether they may be written.
if library == "numpy" and tuple(map(int, xp.__version__.split(".")[:2])) >= (2, 1):
    run('w = kpl.view("double", 2)')
    xp.from_dlpack(VersionedView("w"))[1] = 5
    run("assert(w[1] == 5)")
    frozen = xp.arange(3.0)
    frozen.flags.writeable = False
    lend("r", frozen, versioned=True)
    run("assert(r[2] == 2 and not pcall(r.set, r, 2, 7))")
    assert not xp.from_dlpack(VersionedView("r")).flags.writeable

# The library keeps a view's memory alive, until it lets go.
run("""m = kpl.from_table("m", "int32", { { 1, 2, 3 }, { 4, 5, 6 } }, { layout = "left", begins = { -1, 5 } })
    kpl.tools.listen(function(event) gone = gone or event.kind == "deallocate" and event.name == "m" end, { "allocs" })""")
ours = xp.from_dlpack(View("m"))
run("m:free(); kpl.fence(); assert(not gone)")
assert ours.tolist() == [[1, 2, 3], [4, 5, 6]] and ours.strides == (4, 8), ours
del ours
run("kpl.fence(); assert(gone)")

# A deleter may still be called when the state is gone.
late = xp.from_dlpack(View('kpl.view("double", {})'))
assert late.shape == ()
lua.lua_close(L)
del late
print("traded")

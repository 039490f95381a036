-- kpl.io.save and kpl.io.load, against files that NumPy wrote.
-- CI: cuda sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local files, list, raises, shell = support.files, support.list, support.raises, support.shell

local folder = files.temporary()
local function stored(name) return "spec/npy/" .. name .. ".npy" end

local function saved(view)
  kpl.io.save(folder .. "/saved.npy", view)
  return files.read(folder .. "/saved.npy")
end

local function load_bytes(bytes) return kpl.io.load(files.write(folder .. "/given.npy", bytes)) end

local function with_header(dictionary, data)
  local length = #dictionary
  return "\147NUMPY\1\0" .. string.char(length % 256, math.floor(length / 256)) .. dictionary .. (data or "")
end

local function of_dtype(descr, shape, data)
  return with_header(("{'descr': %s, 'fortran_order': False, 'shape': %s}"):format(descr, shape), data)
end

-- These files never change: what opens today must open in every later release.
describe("a stored .npy file", function()
  local matrix = { { 0.5, 1.5, 2.5 }, { 3.5, 4.5, 5.5 } }
  local bodies = { { id = 1, pos = { 1.5, 2.5 }, alive = true }, { id = -2, pos = { 3.5, 4.5 }, alive = false } }

  for name, expected in pairs {
    matrix = { "double", "right", matrix },
    fortran = { "double", "left", matrix },
    scalar = { "int64", "right", -7 },
    big_endian_v2 = { "int16", "right", { 1, -2, 300 } },
    bool_v3 = { "bool", "right", { true, false, true } },
  } do
    it("opens: " .. name, function()
      local view = kpl.io.load(stored(name))
      assert.same(expected, { view:type(), view:layout(), view:to_table() })
    end)
  end

  it("opens with no elements", function() assert.same({ 2, 0 }, kpl.io.load(stored "empty"):shape()) end)

  it("opens with structs, padded or packed, as the struct that was declared with those fields", function()
    assert.same(bodies, kpl.io.load(stored "packed"):to_table())
    local body = kpl.struct("body", "int32_t id; double pos[2]; bool alive;")
    for _, name in ipairs { "packed", "aligned" } do
      local view = kpl.io.load(stored(name))
      assert.same(bodies, view:to_table())
      assert.equal(body, view:type())
    end
  end)

  it("is saved again as the very bytes that NumPy wrote", function()
    for _, name in ipairs { "matrix", "fortran", "scalar", "empty", "packed" } do
      assert.equal(files.read(stored(name)), saved(kpl.io.load(stored(name))), name)
    end
  end)

  it("takes a view's options", function()
    local view = kpl.io.load(stored "matrix", { begins = { -1, 5 }, layout = "left", space = "host" })
    assert.same({ "left", "host", 3.5 }, { view:layout(), view:memory(), view:get(0, 5) })
    assert.equal(files.read(stored "fortran"), saved(view))
    raises(function() kpl.io.load(stored "matrix", { begins = { 1 } }) end, "rank is 2", "begins")
  end)

  it("is refused wherever it is cut short", function()
    local whole = files.read(stored "matrix")
    for length = 0, #whole - 1 do raises(function() load_bytes(whole:sub(1, length)) end, "given.npy", "truncated") end
    assert.same(matrix, load_bytes(whole):to_table())
  end)
end)

describe("kpl.io.load", function()
  it("reads the headers of Python 2 and of other programs", function()
    local bytes = with_header('{"shape":(1L,2L),"fortran_order":False,"descr":[(("t",u"a"),"u1")]}\n', "\3\4")
    assert.same({ { { a = 3 }, { a = 4 } } }, load_bytes(bytes):to_table())
  end)

  it("reads a field whose dtype is itself an array, and padding that is one", function()
    local descr = "[('m', ('|u1', (2,)), (3,)), ('', '|V1', (2,)), ('n', ('|u1', 1))]"
    local expected = { m = { { 1, 2 }, { 3, 4 }, { 5, 6 } }, n = { 9 } }
    assert.same(expected, load_bytes(of_dtype(descr, "()", "\1\2\3\4\5\6\7\8\9")):to_table())
  end)

  it("makes any true byte a proper bool", function()
    assert.equal("\0\1\1", saved(load_bytes(of_dtype("'|b1'", "(3,)", "\0\1\200"))):sub(-3))
  end)

  it("names what is wrong with a file", function()
    for cause, bytes in pairs {
      ["not a .npy file"] = "1,2,3\n4,5,6\n",
      [".npz"] = "PK\3\4....",
      ["version is 4.0"] = "\147NUMPY\4\0\0\0",
      ["over the limit of 1.0 MiB"] = "\147NUMPY\2\0\255\255\255\255",
      ["lacks descr"] = with_header "{'shape': ()}",
      ["expected an extent"] = of_dtype("'<f8'", "(-1,)"),
      ["rank is over the limit of 8"] = of_dtype("'<f8'", "(1,1,1,1,1,1,1,1,1)"),
      ["overflows"] = of_dtype("'<f8'", "(4294967296, 4294967296)"),
      ["needs 8000000000000 bytes"] = of_dtype("'<f8'", "(1000000000000,)"),
      ["complex"] = of_dtype("'<c32'", "()"),
      ["'<f16'"] = of_dtype("'<f16'", "()"),
      ["pickled"] = of_dtype("'|O'", "()"),
      ["'my field'"] = of_dtype("[('my field', '<f8')]", "()"),
      ["limit of 16384 bytes"] = of_dtype("[('a', '<f8', (99999999999,))]", "()"),
      ["cannot hold arrays"] = of_dtype("('<f8', (2,))", "()"),
      ["limit of 32 levels"] = of_dtype(("("):rep(1000), "()"),
      ["nests deeper"] = of_dtype(("[('a', "):rep(1000), "()"),
    } do
      raises(function() load_bytes(bytes) end, "npy_spec.lua", "given.npy", cause)
    end
    raises(function() kpl.io.load(folder .. "/absent.npy") end, "absent.npy", "No such file")
    raises(function() kpl.io.load(folder) end, "Is a directory")
  end)
end)

describe("kpl.io.save", function()
  it("writes a strided view as its elements", function()
    local view = kpl.from_table("double", list(4, function(i) return list(5, function(j) return 10 * i + j end) end))
    assert.same({ { 11, 13 }, { 31, 33 } }, load_bytes(saved(view:sub({ 1, 4, 2 }, { 1, 5, 2 }))):to_table())
  end)

  it("names the file and the cause when it fails", function()
    local view = kpl.view("field", "double", 3)
    raises(function() kpl.io.save(folder .. "/absent/a.npy", view) end, "field", "absent/a.npy", "No such file")
    raises(function() kpl.io.save(folder, view) end, "Is a directory")
  end)

  it("leaves the old file whole, and nothing else, when it cannot finish", function()
    local place = files.temporary()
    files.write(place .. "/a.npy", "old")
    local limited = 'trap "" XFSZ; ulimit -f 8; exec "$@"'
    local result = shell.run({ "sh", "-c", limited, "sh", shell.command, "--space", "serial", "-e",
      'local kpl = require "kpl"; kpl.io.save("a.npy", kpl.view("uint8", 1e5, { init = false }))' }, { cwd = place })
    assert.matches("File too large", result.stderr)
    assert.equal("old", files.read(place .. "/a.npy"))
    assert.same({ "a.npy" }, files.list(place))
  end)
end)

describe("NumPy", function()
  if not shell.python() then return pending "NumPy is not installed" end
  local function python(source)
    return shell.output(shell.run({ shell.python(), "-c", "import numpy as np\n" .. source }, { cwd = folder }))
  end

  it("reads fields with Unicode names, as kpl does", function()
    local v = kpl.view(kpl.struct("angles", "double θ, φ;"), 2)
    kpl.parallel_for(2, { v = v }, "v(i).θ = i + 1;")
    kpl.io.save(folder .. "/angles.npy", v)
    assert.equal("3.0\n", python "print(np.load('angles.npy')['\\u03b8'].sum())")
    assert.equal(2, kpl.io.load(folder .. "/angles.npy")[1]["θ"])
  end)

  it("and kpl agree on every type, byte order, memory order and version", function()
    local arrays = [[
inner = [('on', '?'), ('xy', 'f4', (2, 3))]
types = [np.dtype(t) for t in 'f8 f4 ? i1 i2 i4 i8 u1 u2 u4 u8'.split()]
types += [np.dtype([('tag', 'u1'), ('parts', inner, (2,)), ('mass', 'f8')], align=a) for a in (False, True)]
def fill(a):
    for name in a.dtype.names or (): fill(a[name])
    if not a.dtype.names: a[...] = (np.arange(a.size).reshape(a.shape) * 37 % 101).astype(a.dtype)
arrays = [np.zeros((2, 3, 4), t.newbyteorder(end), order) for t in types for end in '<>' for order in 'CF']
for n, a in enumerate(arrays):
    fill(a)
]]
    local count = tonumber(python(arrays .. [[
    with open(f'in{n}.npy', 'wb') as f: np.lib.format.write_array(f, a, (1 + n % 3, 0))
print(len(arrays))]]))
    assert.equal(52, count)
    for n = 0, count - 1 do
      local view = kpl.io.load(("%s/in%d.npy"):format(folder, n))
      if n < 8 then assert.equal(23 * 37 % 101, view:get(1, 2, 3)) end
      kpl.io.save(("%s/out%d.npy"):format(folder, n), view)
    end
    python(arrays .. [[
    b = np.load(f'out{n}.npy')
    assert b.dtype.isnative and b.flags.f_contiguous == a.flags.f_contiguous and b.dtype.names == a.dtype.names, n
    assert b.shape == a.shape and (b == a.astype(b.dtype)).all() and b.dtype.kind == a.dtype.kind, n]])
  end)

  it("and kpl agree on views that move in many pieces", function()
    python "np.save('long.npy', np.arange(2 * 7 * 80001, dtype='>f8').reshape(2, 7, 80001))"
    local view = kpl.io.load(folder .. "/long.npy", { begins = { -1, 3, -5 } })
    kpl.io.save(folder .. "/part.npy", view:sub(kpl.ALL, kpl.ALL, { -4, 79996, 2 }))
    python "assert np.array_equal(np.load('part.npy'), np.load('long.npy')[:, :, 1::2])"
  end)
end)

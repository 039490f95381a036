-- kpl.io.save_npz and load_npz, against NumPy and a stored file; and load_raw, and `into` for .npy.
-- CI: cuda sanitizers

local helpers = require "spec.io.helpers"
local kpl = require "kpl"
local support = require "spec.support"
local files, raises, shell = support.files, support.raises, support.shell
local counting, path, refuses = helpers.counting, helpers.path, helpers.refuses

describe("a .npz file", function()
  local it = support.it_if(it, pending, function() kpl.io.load_npz "spec/io/stored/arrays.npz" end)

  it("opens as it was stored, which every later release must do too", function()
    local file = kpl.io.load_npz "spec/io/stored/arrays.npz"
    assert.same({ "left", { { 0.5, 1.5, 2.5 }, { 3.5, 4.5, 5.5 } } }, { file.u:layout(), file.u:to_table() })
    assert.same({ { id = 1, pos = { 1.5, 2.5 }, alive = true } }, file["all/bodies"]:to_table())
  end)

  it("gives NumPy every type and layout, and takes them back, compressed or not", function()
    local views = {}
    for n, type in ipairs(helpers.types) do
      views[type] = counting(type, 3, 4, ({ "right", "left", "strided" })[n % 3 + 1])
    end
    kpl.io.save_npz(path "plain.npz", views)
    kpl.io.save_npz(path "small.npz", views, { compress = true })
    assert.is_true(#files.read(path "small.npz") < #files.read(path "plain.npz"))
    local seen = helpers.python("numpy", [[
for name, save in ('plain', np.savez), ('small', np.savez_compressed):
    file = dict(np.load(name + '.npz'))
    for key, data in file.items():
        assert data.dtype == np.dtype({'float': 'float32'}.get(key, key)), key
        assert np.array_equal(data, np.arange(12).reshape(3, 4) % (2 if key == 'bool' else 12)), key
    save('their_' + name, **file)
    print(len(file))
np.savez('mixed', x=np.zeros(2), words=np.array(['a']))]])
    if not seen then return pending "there is no Python with NumPy" end
    assert.equal("14\n14\n", seen)
    for _, name in ipairs { "plain", "small", "their_plain", "their_small" } do
      local loaded = kpl.io.load_npz(path(name .. ".npz"))
      for key, view in pairs(views) do
        assert.same({ key, view:to_table() }, { loaded[key]:type(), loaded[key]:to_table() })
      end
    end
    local result = shell.script("print(next(require('kpl').io.load_npz 'mixed.npz') == 'x')", { cwd = helpers.folder })
    assert.equal("true\n", shell.output(result))
    assert.matches("warning: 'words' of mixed.npz is left out: a view cannot hold strings", result.stderr)
  end)

  it("loads into a view, and changes nothing if it is damaged, truncated or of another shape", function()
    local good, u = path "good.npz", counting("double", 30, 40, "strided")
    kpl.io.save_npz(good, { u = u })
    local into = counting("double", 30, 40, "left")
    kpl.deep_copy(into, 0)
    assert.same(u:to_table(), kpl.io.load_npz(good, "u", { into = into }):to_table())
    local function loading(file, name) return function(view) kpl.io.load_npz(file, name, { into = view }) end end
    refuses({ 30, 41 }, loading(good, "u"), "{30, 40}", "{30, 41}")
    refuses(2, loading(good, "v"), "no 'v'", "it has 'u'")
    refuses({ 30, 40 }, loading(files.write(path "cut.npz", files.read(good):sub(1, -30)), "u"), "truncated")
    helpers.change_byte(good, 9000)
    refuses({ 30, 40 }, loading(good, "u"), "'u'", "damaged", "CRC")
    raises(function() kpl.io.load_npz(good) end, "CRC")
    raises(function() kpl.io.load(good) end, "call load_npz")
    raises(function() kpl.io.save_npz(good, { t = 1 }) end, "'t' must be a view")
  end)

  it("is refused, and no array is left out, if damage has changed a type", function()
    local file = path "retyped.npz"
    kpl.io.save_npz(file, { u = kpl.view("double", 9000) })
    files.write(file, (files.read(file):gsub("<f8", "<U8")))
    raises(function() kpl.io.load_npz(file) end, "'u'", "damaged")
  end)

  it("is refused before any memory is taken, if a size is false", function()
    if not helpers.python("zipfile", [[
head = b"{'descr': '<f8', 'fortran_order': False, 'shape': (500000000,), }"
with zipfile.ZipFile('false.npz', 'w', zipfile.ZIP_DEFLATED) as z:
    for name in 'shape', 'size':
        z.writestr(name + '.npy', b'\x93NUMPY\x01\x00' + bytes([len(head), 0]) + head)
    z.getinfo('size.npy').file_size = 4000000100]]) then return pending "there is no Python with NumPy" end
    assert.same({}, kpl.tools.record(function()
      raises(function() kpl.io.load_npz(path "false.npz", "shape") end, "needs 4000000000 bytes")
      raises(function() kpl.io.load_npz(path "false.npz", "size") end, "too small to hold")
    end, { "allocs" }))
  end)
end)

describe("a .npy file", function()
  it("loads into a view of any layout, and changes nothing if it does not fit", function()
    local u, into = counting("double", 3, 4, "left"), counting("double", 3, 4, "strided")
    kpl.deep_copy(into, 0)
    kpl.io.save(path "u.npy", u)
    assert.equal(into, kpl.io.load(path "u.npy", { into = into }))
    assert.same(u:to_table(), into:to_table())
    refuses({ 4, 3 }, function(view) kpl.io.load(path "u.npy", { into = view }) end, "{3, 4}", "{4, 3}")
    files.write(path "cut.npy", files.read(path "u.npy"):sub(1, -2))
    refuses({ 3, 4 }, function(view) kpl.io.load(path "cut.npy", { into = view }) end, "truncated")
    raises(function() kpl.io.load(path "u.npy", { into = into, layout = "left" }) end, "layout is for a new view")
  end)

  it("is written under another format's name, with one warning", function()
    local result = shell.script [[
      local kpl = require "kpl"
      for _ = 1, 2 do kpl.io.save("u.H5", kpl.view("int32", 3)) end
      print(kpl.io.load("u.H5"):size())
    ]]
    assert.equal("3\n", shell.output(result))
    assert.matches("^script.lua:2: warning: save writes NumPy's %.npy format[^\n]*call save_hdf5\n$", result.stderr)
  end)
end)

describe("a raw file", function()
  local file = files.write(path "raw.bin", "head\1\0\2\0\3\0\4\0\5\0\6\0tail")

  it("is read by rows or by columns, from an offset", function()
    assert.same({ { 1, 2, 3 }, { 4, 5, 6 } }, kpl.io.load_raw(file, "int16", { 2, 3 }, { offset = 4 }):to_table())
    local into = kpl.view("int16", { 2, 3 })
    kpl.io.load_raw(file, "int16", { 2, 3 }, { offset = 4, layout = "left", into = into })
    assert.same({ { 1, 3, 5 }, { 2, 4, 6 } }, into:to_table())
    assert.same({ true, false, true }, kpl.io.load_raw(file, "bool", 3, { offset = 6 }):to_table())
  end)

  it("is refused if it is too short, before any memory is taken", function()
    raises(function() kpl.io.load_raw(file, "double", { 1e6, 1e6 }) end, "truncated", "it has 20")
    refuses(2, function(into) kpl.io.load_raw(file, "double", 2, { offset = 5, into = into }) end, "it has 15")
    raises(function() kpl.io.load_raw(file, "int8", 1, { offset = -1 }) end, "before the file")
  end)
end)

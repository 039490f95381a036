-- kpl.io.save_hdf5 and load_hdf5, against h5py and against stored files.
-- CI: cuda sanitizers

local helpers = require "spec.io.helpers"
local kpl = require "kpl"
local support = require "spec.support"
local files, raises, shell = support.files, support.raises, support.shell
local counting, path, refuses = helpers.counting, helpers.path, helpers.refuses

local it = support.it_if(it, pending, function() kpl.io.save_hdf5(path "probe.h5", {}) end)
local no_h5py = "there is no Python with h5py"
local body = kpl.struct("body", "int32_t id; double pos[2]; bool alive;")
local bodies = { { id = 1, pos = { 1.5, 2.5 }, alive = true }, { id = -2, pos = { 3.5, 4.5 }, alive = false } }

-- The file never changes: what opens today must open in every later release.
describe("a stored HDF5 file", function()
  it("opens with its begins, structs, number types and attributes", function()
    local file = kpl.io.load_hdf5 "spec/io/stored/state.h5"
    local u = file["fields/u"]
    assert.same({ -1, 2, { { 0.5, 1.5, 2.5 }, { 3.5, 4.5, 5.5 } } }, { u:bounds(0), u:bounds(1), u:to_table() })
    assert.same({ body, bodies }, { file.bodies:type(), file.bodies:to_table() })
    assert.same({ "complex64", { { re = 1, im = -2 } } }, { file.z:type(), file.z:to_table() })
    assert.same({ "half", { 0.5, -2 } }, { file.h:type(), file.h:to_table() })
    assert.same({ "bool", { true, false } }, { file.mask:type(), file.mask:to_table() })
    assert.same({ 0.25, 12, true, "θ wave", "m/s" },
      { file.time, file.step, file.done, file.title, file["fields/u/units"] })
  end)
end)

describe("an HDF5 file", function()
  it("gives h5py every type and layout, and takes them back in either byte order", function()
    local views = {}
    for n, type in ipairs(helpers.types) do
      views["all/" .. type] = counting(type, 3, 4, ({ "right", "left", "strided" })[n % 3 + 1])
    end
    kpl.io.save_hdf5(path "types.h5", views)
    local seen = helpers.python("h5py", [[
ours, theirs = h5py.File('types.h5'), h5py.File('swapped.h5', 'w')
for name, data in ours['all'].items():
    expected = np.arange(12).reshape(3, 4) % (2 if name == 'bool' else 12)
    dtype = np.dtype({'float': 'float32'}.get(name, name))
    assert data.dtype == dtype and np.array_equal(data[()], expected), name
    theirs['all/' + name] = expected.astype(dtype.newbyteorder('>'))
theirs.close()
print(len(ours['all']))]])
    if not seen then return pending(no_h5py) end
    assert.equal(#helpers.types, tonumber(seen))
    for _, name in ipairs { "types.h5", "swapped.h5" } do
      local loaded = kpl.io.load_hdf5(path(name))
      for key, view in pairs(views) do
        assert.same({ view:type(), view:to_table() }, { loaded[key]:type(), loaded[key]:to_table() })
      end
    end
  end)

  it("shows h5py structs, begins and attributes as the manual says", function()
    kpl.io.save_hdf5(path "state.h5", {
      bodies = kpl.from_table(body, bodies), ["g/u"] = kpl.offset_view("double", { { -1, 2 }, { 3, 4 } }),
      none = kpl.view("int32", { 0, 2 }), one = kpl.from_table("double", 2.5),
      time = 0.5, step = kpl.int64(3), ["g/u/units"] = "µm", ["run/by/code"] = "kpl",
    })
    local seen = helpers.python("h5py", [[
f = h5py.File('state.h5')
print(f['bodies'].dtype, f['bodies']['pos'].tolist(), f['g/u'].attrs['kpl_begins'].tolist(),
      f['none'].shape, f['one'][()])
print(f.attrs['time'], f.attrs['step'].dtype, f['g/u'].attrs['units'] == '\xb5m', f['run/by'].attrs['code'])]])
    if not seen then return pending(no_h5py) end
    assert.equal("[('id', '<i4'), ('pos', '<f8', (2,)), ('alive', '?')] [[1.5, 2.5], [3.5, 4.5]] [-1, 3] (0, 2) 2.5\n"
      .. "0.5 int64 True kpl\n", seen)
    assert.same({ 0, 2 }, kpl.io.load_hdf5(path "state.h5", "none"):shape())
    assert.equal("µm", kpl.io.load_hdf5(path "state.h5", "g/u/units"))
    assert.equal(0, kpl.io.load_hdf5(path "state.h5", "/g/u", { begins = { 5, 5 } }):get(5, 5))
  end)

  it("opens as h5py writes it: chunked, compressed, padded, and with things that kpl leaves out", function()
    if not helpers.python("h5py", [[
with h5py.File('theirs.h5', 'w') as f:
    big = np.arange(700 * 500, dtype=float).reshape(700, 500)
    f.create_dataset('tiles', data=big, chunks=(64, 33), compression='gzip', shuffle=True, fletcher32=True)
    f.create_dataset('columns', data=big, chunks=(700, 1), compression='gzip')
    f.create_dataset('sparse', shape=(4,), dtype='i2', chunks=(2,), fillvalue=9)[3] = 1
    padded = np.dtype([('id', '>i4'), ('pos', '<f8', (2,)), ('alive', '?')], align=True)
    f['bodies'] = np.array([(1, (1.5, 2.5), True), (-2, (3.5, 4.5), False)], padded)
    f.create_dataset('colours', data=[2, 0], dtype=h5py.enum_dtype({'red': 0, 'blue': 2}, 'u1'))
    f['note'], f['words'], f['gone'], f['loop'] = 'text', ['a', 'b'], h5py.SoftLink('/nowhere'), f['/']
    f.attrs.update(origin=[1.0, 2.0], fixed=np.bytes_('abc'))]]) then return pending(no_h5py) end
    local expected = counting("double", 700, 500, "right")
    for name, layout in pairs { tiles = "left", columns = "right" } do
      local into = kpl.view("double", { 700, 500 }, { layout = layout })
      assert.equal(into, kpl.io.load_hdf5(path "theirs.h5", name, { into = into }))
      assert.same(expected:to_table(), into:to_table())
    end
    assert.same(bodies, kpl.io.load_hdf5(path "theirs.h5", "bodies"):to_table())
    local result = shell.script([[
      local f = require("kpl").io.load_hdf5 "theirs.h5"
      print(f.note, f.fixed, f.origin:get(1), f.sparse:get(0), f.sparse:get(3), f.colours:get(0), f.words)
    ]], { cwd = helpers.folder })
    assert.matches("^text\tabc\t2%.?0?\t9\t1\t2\tnil\n$", shell.output(result))
    assert.matches("script.lua:1: warning: 'words' of theirs.h5 is left out: a view cannot hold strings", result.stderr)
    assert.matches("'gone' of theirs.h5 is left out: it is a link to nothing", result.stderr)
    raises(function() kpl.io.load_hdf5(path "theirs.h5", "words") end, "'words'", "strings")
  end)

  it("changes nothing if its last chunk is damaged, and takes no memory for a false size", function()
    local offset = helpers.python("h5py", [[
with h5py.File('damaged.h5', 'w') as f:
    u = f.create_dataset('u', data=np.arange(3000.0), chunks=(2,), fletcher32=True)
    print(u.id.get_chunk_info_by_coord((2998,)).byte_offset)
with h5py.File('false.h5', 'w') as f: f['u'] = np.zeros(12345)
good, false = np.int64(12345).tobytes(), np.int64(12345 << 30).tobytes()
data = open('false.h5', 'rb').read().replace(good, false)
open('false.h5', 'wb').write(data)]])
    if not offset then return pending(no_h5py) end
    helpers.change_byte(path "damaged.h5", tonumber(offset) + 1)
    refuses(3000, function(into) kpl.io.load_hdf5(path "damaged.h5", "u", { into = into }) end, "'u'", "checksum")
    assert.is_nil(raises(function() kpl.io.load_hdf5(path "false.h5", "u") end, "cannot load"):find "out of memory")
  end)

  it("is refused if it is truncated, of another shape or type, or lacks the name", function()
    local good = path "good.h5"
    kpl.io.save_hdf5(good, { u = counting("double", 30, 40, "right"), n = kpl.view("int32", 3), t = 1 })
    local function loading(file, name) return function(into) kpl.io.load_hdf5(file, name, { into = into }) end end
    refuses({ 30, 40 }, loading(files.write(path "cut.h5", files.read(good):sub(1, -100)), "u"), "cut.h5", "truncated")
    refuses({ 40, 30 }, loading(good, "u"), "{30, 40}", "'kept'", "{40, 30}")
    refuses(3, loading(good, "n"), "int32", "double")
    refuses(3, loading(good, "v"), "no 'v'", "'t', 'n', 'u'")
    refuses(3, loading(good, nil), "give its name")
    refuses(3, loading(files.write(path "text.h5", "1,2,3\n"), "u"), "does not open as an HDF5 file")
  end)

  it("is left whole by a save that fails", function()
    local u, kept = kpl.view("double", 2), files.write(path "kept.h5", "precious")
    for words, entries in pairs {
      ["'u/v'"] = { u = u, ["u/v"] = u }, ["part of the name is empty"] = { ["a//b"] = u },
      ["keeps that name"] = { ["u/kpl_begins"] = 1 }, ["each name must be a string"] = { u },
      ["'f' must be a view, a number or a string"] = { f = print }, ["control character"] = { ["a\n"] = u },
    } do
      raises(function() kpl.io.save_hdf5(kept, entries) end, words)
    end
    assert.equal("precious", files.read(kept))
    assert.same({}, files.list(helpers.folder, "^%.kpl"))
  end)
end)

-- The cases of a grid's files, for cases.lua. Each file must be the one that kpl.io makes of the whole arrays.

local kpl = require "kpl"
local mpi = require "kpl.mpi"
local support = require "spec.support"
local assert = require "luassert"
local case = require "spec.mpi.case"

local files, raises = support.files, support.raises
local rank, size = mpi.rank(), mpi.size()

--- A folder of rank 0's, whose name it tells the others.
local folder
do
  local name = kpl.view("uint8", 1000, { space = "host" })
  for n, byte in ipairs(rank == 0 and { files.temporary():byte(1, -1) } or {}) do name[n - 1] = byte end
  mpi.broadcast(name)
  folder = string.char(support.unpack(name:to_table())):match "^%Z*"
end

local function path(name) return folder .. "/" .. name end

local function numbered(view)
  kpl.parallel_for(kpl.mdrange(view), { v = view }, "v(i, j) = 1000 * i + j;")
  return view
end

--- Rows from `lo` up to `hi` of an array of positions.
local function positions(lo, hi)
  return numbered(kpl.view("double", { hi - lo, 2 }, { begins = { lo, 0 } })):zero_based()
end

local function first_row(peer) return peer * (peer - 1) end -- rank 0 has none
local rows, all_rows = positions(first_row(rank), first_row(rank + 1)), positions(0, first_row(size))

local function assert_same_file(name, save, contents)
  if rank > 0 then return end
  save(path("whole-" .. name), contents)
  assert.is_true(files.read(path(name)) == files.read(path("whole-" .. name)))
end

local shape = { 7, 6 }
local grid = mpi.grid(shape, { halo = 2 })
local u, whole_u = numbered(grid:view("u", "double")), numbered(kpl.view("double", shape))

case("save_hdf5 writes an ordinary file of grids, rows, common views and values", function()
  local common = kpl.from_table("int8", { 4, 5 }, { begins = { -1 } })
  grid:save_hdf5(path "state.h5",
    { ["fields/u"] = u, x = { rows = rows }, common = common, step = 3 + rank, by = "me" })
  local saved = kpl.io.load_hdf5(path "state.h5")
  assert.same({ whole_u:to_table(), all_rows:to_table(), 4, 3, "me" },
    { saved["fields/u"]:to_table(), saved.x:to_table(), saved.common[-1], saved.step, saved.by })
end)

case("load_hdf5 gives each rank its block, a share of the rows, and all the rest", function()
  kpl.io.save_hdf5(path(rank .. ".h5"), { u = whole_u, x = positions(0, 5), step = 3 })
  mpi.barrier()
  local function assert_owned(view, outside)
    assert.same({ u:bounds(0), u:bounds(1) }, { view:bounds(0), view:bounds(1) })
    assert.equal(outside, view:get(view:bounds(0), (view:bounds(1))))
    local all = grid:gather(view)
    if all then assert.view_equal(whole_u, all) end
  end
  local state = grid:load_hdf5(path "0.h5")
  assert_owned(state.u, 0)
  assert.same({ 3, positions(0, 5):to_table() }, { state.step, state.x:to_table() })
  assert_owned(grid:load_hdf5(path "0.h5", "u", { into = grid:view "double":fill(-1) }), -1)
  local share = grid:load_hdf5(path "0.h5", "x", { rows = true })
  assert.is_true(math.abs(#share - 5 / size) < 1)
  local all = mpi.gather(grid:load_hdf5(path "0.h5", "x", { rows = true, into = share:fill(0) }))
  if all then assert.view_equal(positions(0, 5), all) end
end)

case("save_vtk writes the file that one process would, for grids and for particles", function()
  local z, whole_z = grid:view "complex128", kpl.view("complex128", shape)
  numbered(z:field "im")
  numbered(whole_z:field "im")
  local layers = kpl.view("double", { u:extent(0), u:extent(1), 2 }, { begins = { u:bounds(0), u:bounds(1), 0 } })
  local whole_layers = kpl.view("double", { shape[1] + 1, shape[2] + 1, 2 })
  numbered(layers:sub(kpl.ALL, kpl.ALL, 1))
  numbered(whole_layers:sub(kpl.ALL, kpl.ALL, 1))
  grid:save_vtk(path "both.vti", { cell = { u = u, z = z }, point = { v = layers }, spacing = 0.5 })
  assert_same_file("both.vti", kpl.io.save_vtk,
    { cell = { u = whole_u, z = whole_z }, point = { v = whole_layers }, spacing = { 0.5, 0.5 } })
  grid:save_vtk(path "points.vti", { point = { u = u }, origin = { 1, 2 } })
  assert_same_file("points.vti", kpl.io.save_vtk, { point = { u = whole_u }, origin = { 1, 2 } })
  grid:save_vtk(path "dust.vtp", { points = rows, point = { y = rows:sub(kpl.ALL, 1) } })
  assert_same_file("dust.vtp", kpl.io.save_vtk, { points = all_rows, point = { y = all_rows:sub(kpl.ALL, 1) } })
end)

case("a grid that is larger than a save's buffer arrives whole", function()
  local large = mpi.grid { 601, 503 }
  local field, whole = large:view "double", kpl.view("double", { 601, 503 }, { space = "host" })
  local host = kpl.create_mirror(field)
  for _, view in ipairs { host, whole } do
    kpl.parallel_for(kpl.mdrange(view, { space = "serial" }), { v = view }, "v(i, j) = 1000 * i + j;")
  end
  large:save_vtk(path "large.vti", { cell = { f = host } })
  assert_same_file("large.vti", kpl.io.save_vtk, { cell = { f = whole } })
  large:save_hdf5(path "large.h5", { f = host })
  local loaded = kpl.io.load_hdf5(path "large.h5", "f", { space = "host" })
  assert.is_false(kpl.expr("a != b", { a = loaded, b = whole }):any())
end)

local padded = kpl.struct("padded", "int8_t tag; double mass; int8_t ends[3];")

case("a common view may differ in its padding", function()
  local bytes = kpl.view("uint8", 48, { space = "host" }):fill(rank)
  local common = kpl.wrap(bytes:data(), padded, 2, { space = "host" })
  for _, name in ipairs { "tag", "mass", "ends" } do common:field(name):fill(5) end
  grid:save_hdf5(path "padded.h5", { common = common })
  assert.equal(5, grid:load_hdf5(path "padded.h5", "common"):get(1).mass)
  bytes:free()
end)

case("a view with components is refused by an exchange, with advice", function()
  local extents, begins = u:shape(), { u:bounds(0), (u:bounds(1)), 0 }
  local vectors = kpl.view("vectors", "double", { extents[1], extents[2], 2 }, { begins = begins })
  raises(function() grid:exchange(vectors) end, "has 3 dimensions, and the grid has 2")
end)

case("a save that fails on one rank raises on all, and leaves the earlier file", function()
  local kept, is_last = path "kept.h5", rank == size - 1
  grid:save_hdf5(kept, { u = u })
  local before, listed = files.read(kept), files.list(folder)
  local function fails(entries, ...) raises(function() grid:save_hdf5(kept, entries) end, "file_cases.lua", ...) end
  fails(is_last and 7 or { u = u }, "must be a table")
  fails({ u = u, ["a//b"] = 1 }, "a part of the name is empty")
  fails({ x = { rows = 1 } }, "the rows of 'x'")
  fails({ x = { rows = rows, begins = 1 } }, "with nothing else")
  raises(function() grid:save_hdf5(path "no/folder.h5", { u = u }) end, "No such file")
  raises(function() grid:save_vtk(kept, { cell = { x = rows } }) end, "bounds")
  raises(function() grid:save_vtk(kept, { cells = { u = u } }) end, "cells")
  if size > 1 then
    fails({ x = rows }, "calls differ", "a common view")
    fails({ x = kpl.from_table("double", { rank }) }, "calls differ", "hash")
    fails({ x = kpl.from_table(padded, { { tag = rank, mass = 1, ends = { 1, 2, 3 } } }) }, "calls differ", "hash")
    fails(is_last and { v = u } or { u = u }, "'u'", "'v'")
    local lost = grid:view("lost", "double")
    local listener = kpl.tools.listen(function() if is_last then lost:free() end end, { "copies" })
    fails({ a = u, lost = lost }, "view 'lost' was freed")
    listener:close()
  end
  assert.is_true(before == files.read(kept))
  assert.same(listed, files.list(folder))
end)

case("a load that fails on one rank raises on all, and changes no view", function()
  local into = grid:view("into", "double")
  local function fails(name, entry, opts, ...)
    raises(function() grid:load_hdf5(path(name), entry, opts) end, "file_cases.lua", ...)
  end
  fails(rank == size - 1 and "absent.h5" or "0.h5", "u", { into = into }, "absent.h5", "No such file")
  fails("0.h5", "v", { into = into }, "it has no 'v'")
  fails("0.h5", "x", { into = into }, "{5, 2}", "{7, 6}")
  fails("0.h5", "u", { into = grid:view "float" }, "double", "float")
  fails("0.h5", "step", { rows = true }, "not an array")
  fails("0.h5", nil, { into = into }, "give its name")
  fails("0.h5", "u", { begins = { 0, 0 } }, "unknown option 'begins'")
  assert.view_equal(grid:view "double", into)
end)

files.remove_temporaries()

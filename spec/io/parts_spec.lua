-- Saving from a supplier, and loading outlines and parts, as a C program does. spec/mpi covers them on many ranks.
-- One space is enough.

local helpers = require "spec.io.helpers"

describe("kpl.h", function()
  if not jit then return it("saves and loads in parts", function() pending "only LuaJIT can call it" end) end
  local ffi, C = require "ffi", require "kpl.ffi"
  local path, engine = helpers.path "parts.h5", nil

  local function out(type, call)
    local result = ffi.new(type .. "[1]")
    if call(result) ~= 0 then return nil, ffi.string(C.kpl_error(engine)) end
    return result[0]
  end

  --- Saves 4 x 3 numbers, each 10 i + j, of which no view holds more than one.
  local function save(succeeds)
    local int = out("const kpl_type *", function(result) return C.kpl_type_get(engine, "int32", result) end)
    local zeros = ffi.new "int64_t[2]"
    local options = ffi.new("kpl_view_options", { size = ffi.sizeof "kpl_view_options", strides = zeros })
    local outline = out("kpl_view *", function(result)
      return C.kpl_view_create(engine, int, 2, ffi.new("int64_t[2]", 4, 3), options, result)
    end)
    local supplier = ffi.new("kpl_supplier", ffi.sizeof "kpl_supplier", nil, function(_, _, start, extents, elements)
      for n = 0, tonumber(extents[0] * extents[1]) - 1 do
        ffi.cast("int32_t *", elements)[n] = 10 * (start[0] + n / extents[1]) + start[1] + n % extents[1]
      end
      return succeeds
    end)
    return C.kpl_save_hdf5_from(engine, path, ffi.new("kpl_entry", { name = "a", view = outline }), 1, supplier)
  end

  local function load(options)
    options.size, options.format = ffi.sizeof "kpl_load_options", C.KPL_HDF5
    local contents, problem = out("kpl_contents *", function(result)
      return C.kpl_load_file(engine, path, ffi.new("kpl_load_options", options), result)
    end)
    return contents and C.kpl_contents_entries(contents, ffi.new "int[1]")[0].view, problem
  end

  setup(function()
    engine = out("kpl_engine *", function(result) return C.kpl_engine_create(nil, result) end)
    assert.equal(0, save(true))
  end)
  teardown(function() C.kpl_engine_destroy(engine) end)

  it("loads a part of what a supplier gave, which a supplier that fails leaves alone", function()
    assert.equal(C.KPL_ERROR_IO, save(false))
    local part, numbers = load { name = "a", part_rank = 1, part_lo = { 2, 0 }, part_hi = { 4, 0 } }, ffi.new "int[6]"
    assert.equal(0, C.kpl_view_read(engine, part, numbers))
    assert.same({ 20, 32, 2 }, { numbers[0], numbers[5], tonumber(C.kpl_view_describe(part).begins[0]) })
  end)

  it("loads an outline, with the dataset's shape and no elements", function()
    local facts = C.kpl_view_describe((load { outline = true }))
    assert.same({ 4, 3, 0 }, { tonumber(facts.extents[0]), tonumber(facts.extents[1]), tonumber(facts.strides[0]) })
  end)

  it("refuses a part that the dataset lacks", function()
    assert.matches("no part from 0 to 5", select(2, load { name = "a", part_rank = 1, part_hi = { 5, 0 } }))
    assert.matches("its rank is 2", select(2, load { name = "a", part_rank = 9 }))
    assert.matches("one named dataset", select(2, load { part_rank = 1 }))
  end)
end)

-- What the specs of files share.

local assert = require "luassert"
local kpl = require "kpl"
local support = require "spec.support"
local files, shell = support.files, support.shell

local helpers = { folder = files.temporary() }

function helpers.path(name) return helpers.folder .. "/" .. name end

local pythons = {}

--- Runs code in the folder, with NumPy as np. Returns what it prints; or nil, if no Python has the module.
function helpers.python(module, code)
  for _, candidate in ipairs { pythons[module] or "python3", "/usr/bin/python3" } do
    local script = ("import numpy as np, %s\n%s"):format(module, code)
    local result = shell.run({ candidate, "-c", script }, { cwd = helpers.folder })
    if result.status ~= 127 and not result.stderr:find "ModuleNotFoundError" then
      pythons[module] = candidate
      return shell.output(result)
    end
  end
end

helpers.types = {
  "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "half", "float", "double",
  "complex64", "complex128",
}

--- A view that holds 0, 1, 2 and so on in row-major order, or 0, 1, 0 for bools. `form` is a layout, or "strided".
function helpers.counting(type, rows, columns, form)
  local whole = kpl.from_table(type, support.list(rows, function(i)
    return support.list(columns, function(j)
      if type == "bool" then return (i * columns + j) % 2 == 1 end
      return i * columns + j
    end)
  end))
  local view = form == "strided"
    and kpl.view(type, { rows, 2 * columns }):sub({ rows - 1, -1, -1 }, { 0, 2 * columns, 2 })
    or kpl.view(type, { rows, columns }, { layout = form })
  kpl.deep_copy(view, whole)
  return view
end

--- `load(into)` must raise these words, and leave a view of doubles as it was.
function helpers.refuses(shape, load, ...)
  local into = kpl.view("kept", "double", shape)
  kpl.deep_copy(into, 7)
  local before = into:to_table()
  support.raises(function() load(into) end, ...)
  assert.same(before, into:to_table())
end

function helpers.change_byte(path, position)
  local bytes = files.read(path)
  files.write(path, bytes:sub(1, position - 1) .. string.char(255 - bytes:byte(position)) .. bytes:sub(position + 1))
end

return helpers

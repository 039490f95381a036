-- The trees behind expressions. Building one checks shapes and settles types, and reads no element.

local private = ...
local kpl, raise, describe = private.kpl, private.raise, private.describe
local types = private.import "whole/types"

local DEEPEST = 1000

--- A leaf has a `view` or a `scalar`. Any other node has `operands` and `code`. Trees may share nodes.
---@class Node
---@field type NumberType? nil for a struct, and for a plain scalar
---@field shape integer[]
---@field depth integer
---@field view any
---@field strides integer[]? of the view
---@field is_zero_based boolean?
---@field struct any the type of a leaf that holds structs
---@field scalar any
---@field plain integer? the kind of a scalar from Lua, which takes its type from the other operand
---@field operands Node[]?
---@field code string? C statements that declare `$0`, from the operands' values `$1`, `$2` and so on
---@field library string? C that the code needs

local tree = {}

-- ---- Shapes ----

function tree.shape_text(shape)
  local texts = {}
  for d, extent in ipairs(shape) do texts[d] = ("%.0f"):format(extent) end
  return "{" .. table.concat(texts, ", ") .. "}"
end

function tree.size(shape)
  local size = 1
  for _, extent in ipairs(shape) do size = size * extent end
  return size
end

function tree.same_shape(a, b)
  for d = 1, math.max(#a, #b) do
    if a[d] ~= b[d] then return false end
  end
  return true
end

--- Shapes line up at their last dimensions, and an extent of 1, or a missing one, stretches to match the other.
---@return integer[]? nil if they do not broadcast
function tree.broadcast(a, b)
  if #a < #b then a, b = b, a end
  if #b == 0 then return a end
  local shape = {}
  for d, extent in ipairs(a) do
    local other = b[d - #a + #b] or 1
    if extent ~= other and extent ~= 1 and other ~= 1 then return nil end
    shape[d] = extent == 1 and other or extent
  end
  return shape
end

-- ---- Leaves ----

local function is_complex_cdata(value)
  return type(value) == "cdata" and require("ffi").istype("complex", value) and tostring(value):find "i$" ~= nil
end

--- A whole number is an integer on both interpreters, since LuaJIT cannot tell 2 from 2.0.
local function kind_of_plain(value)
  if type(value) == "number" then
    return value % 1 == 0 and value >= -2 ^ 63 and value < 2 ^ 64 and types.INTEGER or types.FLOATING
  elseif type(value) == "table" then
    return rawget(value, "re") and rawget(value, "im") and types.COMPLEX
  elseif type(value) == "cdata" then
    return pcall(kpl.double, value) and types.INTEGER
  end
  return type(value) == "boolean" and types.BOOL
end

local function typed_leaf(leaf, type)
  leaf.type = types.named[type]
  leaf.struct = not leaf.type and type or nil
  return leaf
end

---@return Node? nil if the value cannot be in an expression
function tree.of(value)
  local class, detail = private.classify(value)
  if class == "expression" then return detail end
  if class == "scalar" then return typed_leaf({ scalar = value, shape = {}, depth = 0 }, detail) end
  if class == "view" then
    local type, shape, strides, is_zero_based = private.facts_of(value)
    return typed_leaf({ view = value, shape = shape, strides = strides, is_zero_based = is_zero_based, depth = 0 },
      type)
  end
  if is_complex_cdata(value) then value = { re = value.re, im = value.im } end
  local kind = kind_of_plain(value)
  return kind and { scalar = value, plain = kind, shape = {}, depth = 0 } or nil
end

--- Refuses a node that holds structs. `caller` may be nil.
function tree.check_numbers(caller, node)
  if not node.struct then return node end
  raise(("%s%s holds structs, not numbers: take one field with v:field(name), or use kpl.expr"):format(
    caller and caller .. ": " or "", node.view and ("view '%s'"):format(node.view:label()) or "the scalar"))
end

--- The node of a view or an expression.
function tree.of_array(caller, what, value)
  local class = private.classify(value)
  if class ~= "view" and class ~= "expression" then
    raise(("%s: %s must be a view or an expression, not %s"):format(caller, what, describe(value)))
  end
  return assert(tree.of(value))
end

-- ---- Other nodes ----

--- A node whose shape is that of its operands together.
---@param action string for errors, such as "add"
---@return Node
function tree.join(action, type, operands, code, library)
  local shape, depth = {}, 0
  for _, operand in ipairs(operands) do
    shape = tree.broadcast(shape, operand.shape) or raise(("cannot %s shapes %s and %s: they do not broadcast"):format(
      action, tree.shape_text(shape), tree.shape_text(operand.shape)))
    depth = math.max(depth, operand.depth + 1)
  end
  if depth > DEEPEST then
    raise(("an expression is at most %d operations deep: call :eval() on a part of it"):format(DEEPEST))
  end
  return { type = type, shape = shape, depth = depth, operands = operands, code = code, library = library }
end

--- The code of a node whose value is one C expression.
function tree.declaring(type, value) return "const " .. type.c .. " $0 = " .. value .. ";" end

--- The node's values in another type.
function tree.convert(node, type)
  if node.type == type then return node end
  if not node.plain then
    return tree.join("convert", type, { node }, tree.declaring(type, types.conversion(node.type, type)))
  end
  local value = node.scalar
  if node.plain == types.BOOL and type.kind ~= types.BOOL then value = value and 1 or 0 end
  local fits, scalar = pcall(kpl.cast, type.name, value)
  if not fits then
    raise(("%s does not fit %s, the type that it takes in this expression: give it a wider one, as kpl.double(x) does")
      :format(describe(value), type.name))
  end
  return { type = type, scalar = scalar, shape = {}, depth = 0 }
end

-- ---- kpl.expr ----

--- A plain value has the type that it has in a launch.
local TYPE_IN_C = { types.named.bool, types.named.double, types.named.double, types.named.complex128 }

--- By text and types. Reading the C takes longer than a launch.
local known_types = {}

--- The engine knows the types of min and max only under kpl's own names.
local function with_own_names(text, names)
  local is_name = {}
  for _, name in ipairs(names) do is_name[name] = true end
  return (text:gsub("([%w_\128-\255]+)(%s*%()", function(called, bracket)
    if (called == "min" or called == "max") and not is_name[called] then return "kpl_" .. called .. bracket end
  end))
end

local function type_of_text(text, names, operands)
  local given, key = {}, { text }
  for n, operand in ipairs(operands) do
    given[n] = operand.struct or operand.type.name
    key[n + 1] = names[n] .. " " .. tostring(given[n])
  end
  local whole_key = table.concat(key, "\0")
  known_types[whole_key] = known_types[whole_key] or private.expression_type(with_own_names(text, names), names, given)
  return types.named[known_types[whole_key]]
end

local function without_comments(text)
  local start, kind = text:match "()/([/*])"
  if not start then return text end
  local _, stop = text:find(kind == "/" and "\n" or "*/", start + 2, true)
  return text:sub(1, start - 1) .. " " .. (stop and without_comments(text:sub(stop + 1)) or "")
end

--- Only the names that the text holds are looked up, in its order. A word after a dot is a struct's field.
function tree.from_text(caller, text, values)
  local names, operands, declarations, seen = {}, {}, {}, {}
  for dot, name in without_comments(text):gmatch "(%.?)%s*([%w_\128-\255]+)" do
    local value = nil
    if dot == "" and not seen[name] then value = values[name] end
    if value ~= nil then
      local operand = tree.of(value) or raise(("%s: '%s' must be a view, an expression or a number, not %s"):format(
        caller, name, describe(value)))
      local n = #names + 1
      seen[name], names[n] = true, name
      operands[n] = operand.plain and tree.convert(operand, TYPE_IN_C[operand.plain]) or operand
      declarations[n] = ("const auto %s = $%d;"):format(name, n)
    end
  end
  local type = type_of_text(text, names, operands)
  local code = ("%s $0; { %s $0 = (\n%s\n); }"):format(type.c, table.concat(declarations, " "), text)
  return tree.join("combine", type, operands, code)
end

return tree

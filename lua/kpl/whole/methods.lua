-- What a script calls on views and expressions, by way of lua/binding/whole.c. Each function's first argument is the
-- name of that call, for errors; or nil, for a metamethod.

local private = ...
local kpl, raise, describe = private.kpl, private.raise, private.describe
local assign, kernels = private.import "whole/assign", private.import "whole/kernel"
local tree, types = private.import "whole/tree", private.import "whole/types"

local MOST_SHOWN = 2 ^ 24 -- elements, since showing a few takes the memory for all

local methods = {}

local function self_node(caller, self) return tree.of_array(caller or "expression", "self", self) end

-- ---- Making expressions ----

for name, operator in pairs(private.import "whole/operators") do
  methods[name] = function(_, a, b) return private.expression_of(operator(a, b)) end
end

function methods.__lt()
  raise 'Lua cannot compare whole views: write kpl.expr("x < y", { x = x, y = y }), for a boolean of each element'
end

methods.__le = methods.__lt

function methods.expr(caller, text, names)
  if type(text) ~= "string" then
    raise(("%s: the text must be a string of C, not %s"):format(caller, describe(text)))
  elseif names ~= nil and type(names) ~= "table" then
    raise(("%s: the names must be a table, not %s"):format(caller, describe(names)))
  end
  return private.expression_of(tree.from_text(caller, text, names or {}))
end

-- ---- Making views ----

function methods.deep_copy(caller, destination, expression, space)
  assign.into(caller, destination, tree.of(expression), space)
end

--- An uninitialised view of a type, with another's bounds, order of dimensions and memory.
local function like(leaf, type)
  local view = leaf.view
  local place = view:memory() == "device" and private.space_for { view } or view:memory()
  local dense = kernels.allocate(place, type, leaf.shape, kernels.new(leaf.shape, leaf):memory_order())
  local begins = {}
  for d = 1, #leaf.shape do begins[d] = view:bounds(d - 1) end
  local made = kpl.offset_view(dense, begins)
  dense:free()
  return made
end

local function new_view(caller, node, type)
  if not node.view then return assign.evaluate(caller, tree.convert(node, type)) end
  local made = like(node, node.struct or type.name)
  if node.type == type then kpl.deep_copy(made, node.view) else assign.into(caller, made, tree.convert(node, type)) end
  return made
end

function methods.eval(caller, self)
  local node = self_node(caller, self)
  return new_view(caller, node, node.type)
end

methods.clone = methods.eval

function methods.astype(caller, self, name)
  local node = tree.check_numbers(caller, self_node(caller, self))
  local type = types.named[private.type_name(name)] or raise(caller .. ": the type must be a number type, not a struct")
  if node.type.kind == types.COMPLEX and type.kind ~= types.COMPLEX and type.kind ~= types.BOOL then
    raise(('%s: %s cannot hold a complex number: take a part, as with kpl.expr("creal(z)", { z = z })'):format(caller,
      type.name))
  end
  return new_view(caller, node, type)
end

-- ---- Elements ----

function methods.items(caller, self)
  local node = self_node(caller, self)
  if #node.shape ~= 1 then
    raise(("%s: the rank must be 1, not %d: take a row with v:sub, or flatten with v:reshape"):format(caller,
      #node.shape))
  elseif private.is_recording() then
    raise(caller .. ": cannot read the elements of a view while recording a graph")
  end
  -- One copy to the host, since on a GPU each element would be a transfer.
  local view = node.view or assign.evaluate(caller, node)
  local values = kpl.create_mirror(view)
  kpl.deep_copy(values, view)
  local index, stop = values:bounds(0)
  return function()
    if index == stop then return nil end
    index = index + 1
    return index - 1, values[index - 1]
  end
end

-- ---- An expression's facts ----

function methods.type(caller, self) return self_node(caller, self).type.name end
function methods.rank(caller, self) return #self_node(caller, self).shape end
function methods.size(caller, self) return tree.size(self_node(caller, self).shape) end
function methods.shape(caller, self) return { (table.unpack or unpack)(self_node(caller, self).shape) } end

function methods.__len(_, self)
  return self_node(nil, self).shape[1] or raise "the expression has rank 0, so it has no length"
end

function methods.__tostring(_, self)
  local node = self_node(nil, self)
  local heading = ("expression: %s, shape %s"):format(node.type.name, tree.shape_text(node.shape))
  if private.is_recording() then return heading end
  if tree.size(node.shape) > MOST_SHOWN then return heading .. " (too large to show: call :eval() for its values)" end
  local view = assign.evaluate(nil, node)
  local values = tostring(view):match "memory(\n.*)"
  view:free()
  return heading .. values
end

function methods.__newindex() raise "an expression holds no elements: call :eval() for a view of them" end

function methods.__index(_, _, key)
  local method = private.classes.expression[key]
  if method or type(key) == "string" and not private.classes.view[key] then return method end
  raise(("an expression has no %s: call :eval() first, for a view"):format(
    type(key) == "string" and "method " .. key or "elements"))
end

return methods

-- sum, min, max, mean, any and all: their types and their C, and the reduction of all the elements to one value.

local private = ...
local kpl, raise = private.kpl, private.raise
local kernels, tree, types = private.import "whole/kernel", private.import "whole/tree", private.import "whole/types"
local BOOL, INTEGER, FLOATING, COMPLEX, named = types.BOOL, types.INTEGER, types.FLOATING, types.COMPLEX, types.named

--- How to reduce elements of one type.
---@class Rule
---@field total NumberType of the terms and the partial results
---@field result NumberType
---@field identity string in C
---@field join string the C that joins `$1` and `$2`
---@field term string? the C that makes a term of an element, `$1`
---@field reducer string? the built-in one that does the same
---@field is_ordered boolean? whether the order of the joins can change the result
---@field divides boolean? by the number of terms, at the end
---@field needs_terms boolean?

--- Halves are joined as floats, and rounded once.
local function widened(type) return type == named.half and named.float or type end

local function sum_in(type)
  return {
    total = widened(type), result = type, identity = "0", join = "$1 + $2", reducer = "sum",
    is_ordered = type.kind >= FLOATING,
  }
end

--- In integers, since a CPU's compiler vectorises no fold of booleans.
local function logical(identity, join, reducer)
  return {
    total = named.int32, result = named.bool, term = "$1 != 0", identity = identity, join = join, reducer = reducer,
  }
end

local rules = {}

function rules.any() return logical("0", "$1 | $2", "bor") end
function rules.all() return logical("1", "$1 & $2", "band") end

function rules.sum(type)
  if type.kind >= FLOATING then return sum_in(type) end
  return sum_in((type.is_signed or type.kind == BOOL) and named.int64 or named.uint64)
end

function rules.mean(type)
  local rule = sum_in(type.kind >= FLOATING and type or named.double)
  rule.divides = true
  return rule
end

--- As in NumPy, a NaN wins, which kpl_min and kpl_max would skip. Adding 0 to each term turns -0 into +0, so that equal
--- terms have equal bits, and no order matters.
local function extreme(caller, type, name)
  if type.kind == COMPLEX then
    raise(caller .. ': complex numbers have no order: take a part, or kpl.expr("cabs(z)", { z = z })')
  end
  local is_min = name == "min"
  local rule = { total = widened(type), result = type, join = ("kpl_%s($1, $2)"):format(name) }
  if type.kind == BOOL then
    rule = is_min and rules.all() or rules.any()
  elseif type.kind == INTEGER then
    rule.identity, rule.reducer = select(is_min and 2 or 1, types.limits(type)), name
  else
    rule.identity, rule.term = is_min and "INFINITY" or "-INFINITY", "$1 + 0"
    rule.join = ("($2 %s $1) | ($2 != $2) ? $2 : $1"):format(is_min and "<" or ">")
  end
  rule.needs_terms = true
  return rule
end

function rules.min(type, caller) return extreme(caller, type, "min") end
function rules.max(type, caller) return extreme(caller, type, "max") end

-- ---- All the elements ----

local function folding(rule, term)
  return "acc = " .. rule.join:gsub("%$%d", { ["$1"] = "acc", ["$2"] = term }) .. ";"
end

local function reducer_of(rule)
  if rule.reducer then return kpl[rule.reducer](rule.total.name) end
  return kpl.reducer { type = rule.total.name, init = "acc = " .. rule.identity .. ";", join = folding(rule, "other") }
end

local function scalar_view(space, type) return kpl.view(type.name, {}, { space = space, init = false }) end

--- A graph cannot give Lua a value, so there the result is a view of rank 0.
local function reduce_all(caller, root, rule)
  local kernel = kernels.new(root.shape, root)
  local space, is_recording = kernel:space(caller), private.is_recording()
  kernel:nest(rule.is_ordered and kernel:row_major_order() or kernel:memory_order())
  local statements, term = kernel:code(root)
  local is_final = rule.total == rule.result and not rule.divides
  local total = (is_recording or not is_final) and scalar_view(space, rule.total) or nil
  local value = kernel:launch(kernel.policy(space, kernel.extents), statements .. "\n" .. folding(rule, term),
    reducer_of(rule), total)
  if not total then return value end

  local result = total
  if not is_final then
    result = scalar_view(space, rule.result)
    local args = { result = result, total = total, count = rule.divides and tree.size(root.shape) or 1 }
    kpl.parallel_for(kpl.range(0, 1, { space = space }), args, "result() = total() / count;")
  end
  return is_recording and result or result:get()
end

-- ---- The methods ----

--- Returns it numbered from 1.
local function check_dimension(caller, dimension, rank)
  if type(dimension) ~= "number" or dimension % 1 ~= 0 then
    raise(("%s: the dimension must be a whole number, not %s"):format(caller, private.describe(dimension)))
  elseif dimension < -rank or dimension >= rank then
    raise(("%s: the rank is %d, so there is no dimension %s (they count from 0, or back from -1)"):format(caller,
      rank, private.describe(dimension)))
  end
  return math.floor(dimension % rank) + 1
end

local methods = {}

for name, rule_for in pairs(rules) do
  methods[name] = function(caller, self, dimension)
    local node = tree.check_numbers(caller, tree.of_array(caller, "self", self))
    local d = dimension ~= nil and check_dimension(caller, dimension, #node.shape)
    local rule = rule_for(node.type, caller)
    if rule.needs_terms and (d and node.shape[d] or tree.size(node.shape)) == 0 then
      raise(("%s: there is no %s of no elements; the shape is %s"):format(caller, name, tree.shape_text(node.shape)))
    end
    local terms = rule.term and tree.join(name, rule.total, { node }, tree.declaring(rule.total, rule.term))
      or tree.convert(node, rule.total)
    if d then return private.import "whole/along"(caller, terms, d, rule) end
    return reduce_all(caller, terms, rule)
  end
end

return methods

-- Turns an expression's tree into the parts of a launch: a nest of loops, the arguments, and the C for one element.
--
-- The nest is as shallow as the strides allow. Dimensions of extent 1 are dropped, and neighbours are merged where
-- every view steps evenly across both. So dense operands of one layout make one flat loop, whatever their rank, and
-- share a kernel. Each view is passed reshaped to the loops that it varies with, which leaves out those that it is
-- broadcast along.
--
-- The names that we give in C end with an underscore, to keep them apart from the user's in kpl.expr.

local private = ...
local kpl = private.kpl
local instances, tree = private.import "whole/instances", private.import "whole/tree"

---@class Kernel
---@field shape integer[]
---@field leaves Node[] those that are views, each view once
---@field views any[] their views
---@field args table
---@field extents integer[] of the loops, the outermost first
---@field order integer[] the dimensions of `shape`, numbered from 1, in the order of the loops
---@field apart integer? the loop of the dimension that was not to be merged
---@field is_placed boolean? whether the script named the instance, and so sees to the order itself
---@field private view_count integer of those that are passed
---@field private libraries string[]
---@field private aliases any[]
---@field private elements table<any, string> by view, the C for its element
local Kernel = {}
Kernel.__index = Kernel

local NONE = {}
local MOST_OPERANDS = 112 -- which leaves a reduction room for its own arguments, among the 128 of a kernel
local INDICES = { "i1_", "i2_", "i3_", "i4_", "i5_", "i6_", "i7_", "i8_" }

local function collect(self, node, seen)
  if seen[node.view or node] then return end
  seen[node.view or node] = true
  if node.view then
    self.leaves[#self.leaves + 1] = node
    self.views[#self.views + 1] = node.view
  end
  for _, operand in ipairs(node.operands or NONE) do collect(self, operand, seen) end
end

--- A kernel over `shape`, with the views of these trees.
---@return Kernel
local function new(shape, ...)
  local self = setmetatable({ shape = shape, leaves = {}, views = {}, args = {}, libraries = {}, aliases = {} }, Kernel)
  local seen = {}
  for _, root in ipairs { ... } do collect(self, root, seen) end
  return self
end

-- ---- The loops ----

--- A leaf's stride along a dimension of the kernel's shape; nil if it does not vary with that.
local function stride(self, leaf, d)
  local own = d - #self.shape + #leaf.shape
  return own >= 1 and leaf.shape[own] ~= 1 and leaf.strides[own] or nil
end

function Kernel:row_major_order()
  local order = {}
  for d = 1, #self.shape do order[d] = d end
  return order
end

--- The dimensions from the slowest to the fastest, in the first view that has the whole shape.
function Kernel:memory_order()
  local order, size = self:row_major_order(), tree.size(self.shape)
  for _, leaf in ipairs(#order > 1 and self.leaves or NONE) do
    if tree.size(leaf.shape) == size then
      -- A dimension of extent 1 has no stride, and keeps its place.
      local places, moved, lengths = {}, {}, {}
      for d = 1, #order do
        local step = stride(self, leaf, d)
        if step then places[#places + 1], moved[#moved + 1], lengths[d] = d, d, math.abs(step) end
      end
      table.sort(moved, function(a, b) return lengths[a] > lengths[b] or lengths[a] == lengths[b] and a < b end)
      for n, place in ipairs(places) do order[place] = moved[n] end
      break
    end
  end
  return order
end

local function can_merge(self, outer, inner)
  for _, leaf in ipairs(self.leaves) do
    local step = stride(self, leaf, inner)
    if stride(self, leaf, outer) ~= (step and step * self.shape[inner]) then return false end
  end
  return true
end

--- Passes a view with its dimensions in this order, and then reshaped.
---@param order integer[] numbered from 1
function Kernel:pass_in_order(name, view, order, extents)
  local from_zero, is_in_order = {}, true
  for n, d in ipairs(order) do from_zero[n], is_in_order = d - 1, is_in_order and d == n end
  if not is_in_order then
    view = view:transpose(from_zero)
    self.aliases[#self.aliases + 1] = view
  end
  self.args[name] = view:reshape(extents)
  self.aliases[#self.aliases + 1] = self.args[name]
end

--- Passes a leaf's view, and returns the C for its element.
---@param loops integer[] a dimension of each loop
local function bind(self, leaf, name, loops)
  local missing, order, extents, indices = #self.shape - #leaf.shape, {}, {}, {}
  for _, d in ipairs(self.order) do
    if d > missing then order[#order + 1] = d - missing end
  end
  for n, d in ipairs(loops) do
    if stride(self, leaf, d) then extents[#extents + 1], indices[#indices + 1] = self.extents[n], INDICES[n] end
  end
  if #extents <= 1 and #leaf.shape == #extents and leaf.is_zero_based then
    self.args[name] = leaf.view
  else
    self:pass_in_order(name, leaf.view, order, extents)
  end
  return name .. "(" .. table.concat(indices, ", ") .. ")"
end

--- Settles the loops, and passes the views.
---@param order integer[]
---@param apart integer? a dimension that keeps a loop of its own
function Kernel:nest(order, apart)
  local loops, extents = {}, {}
  for _, d in ipairs(order) do
    local n, extent = #loops, self.shape[d]
    if extent ~= 1 or d == apart then
      if n > 0 and d ~= apart and loops[n] ~= apart and can_merge(self, loops[n], d) then
        loops[n], extents[n] = d, extents[n] * extent
      else
        loops[n + 1], extents[n + 1] = d, extent
      end
      if d == apart then self.apart = #loops end
    end
  end
  self.order, self.extents, self.elements = order, extents, {}
  local distinct = {}
  for _, leaf in ipairs(self.leaves) do
    -- Two handles to the same elements are one argument, or else a kernel would have to allow for their overlap.
    for _, earlier in ipairs(distinct) do
      if earlier == leaf.view then self.elements[leaf.view] = self.elements[earlier] end
    end
    if not self.elements[leaf.view] then
      distinct[#distinct + 1] = leaf.view
      self.elements[leaf.view] = bind(self, leaf, "v" .. #distinct .. "_", loops)
    end
  end
  self.view_count = #distinct
end

--- The name of a loop's index.
function Kernel.index(loop) return INDICES[loop] end

-- ---- The C ----

--- The C for a leaf's element.
function Kernel:element(leaf) return self.elements[leaf.view] end

--- Adds a library, given as its text.
function Kernel:use(library) self.libraries[#self.libraries + 1] = library end

--- Passes the tree's scalars.
---@return string statements
---@return string value the C for the root's value, after those
function Kernel:code(root)
  local statements, values, scalars = {}, {}, 0
  local function value_of(node)
    if node.view then return self:element(node) end
    if values[node] then return values[node] end
    if node.scalar then
      scalars = scalars + 1
      values[node] = "s" .. scalars .. "_"
      self.args[values[node]] = node.scalar
      return values[node]
    end
    local parts = {}
    for n, operand in ipairs(node.operands) do parts["$" .. n] = value_of(operand) end
    values[node] = "t" .. #statements .. "_"
    parts["$0"] = values[node]
    statements[#statements + 1] = node.code:gsub("%$%d+", parts)
    if node.library then self:use(node.library) end
    return values[node]
  end
  local value = value_of(root)
  if scalars + self.view_count > MOST_OPERANDS then
    private.raise(("an expression holds at most %d views and numbers, not %d: call :eval() on a part of it"):format(
      MOST_OPERANDS, scalars + self.view_count))
  end
  return table.concat(statements, "\n"), value
end

-- ---- Launching ----

--- The instance that reaches all the views.
function Kernel:space(caller)
  local space, problem = private.space_for(self.views)
  return space or private.raise((caller or "an expression") .. ": " .. problem)
end

--- A policy with these extents, or with one item if there are none. Its indices default to the loops' own.
function Kernel.policy(space, extents, names)
  local lo, given = {}, {}
  for n = 1, math.max(#extents, 1) do lo[n], given[n] = 0, names and names[n] or INDICES[n] end
  return kpl.mdrange(lo, #extents > 0 and extents or { 1 }, { names = given, space = space })
end

--- Launches the body, and lets go of the views, so that the script's own handles decide when memory is freed.
---@param reducer any nil for a parallel_for
function Kernel:launch(policy, body, reducer, into)
  local use, used, result = {}, {}, nil
  for _, text in ipairs(self.libraries) do
    if not used[text] then used[text], use[#use + 1] = true, kpl.library(text) end
  end
  local to_settle = self.is_placed and NONE or self.views
  instances.settle(to_settle)
  if reducer then
    result = kpl.parallel_reduce(policy, self.args, body, reducer, { use = use, into = into })
  else
    kpl.parallel_for(policy, self.args, body, { use = use })
  end
  instances.settle(to_settle)
  for _, view in ipairs(self.aliases) do view:free() end
  return result
end

--- An uninitialised view, whose dimensions lie in memory in this order, the slowest first.
local function allocate(space, type, shape, order)
  local extents, places, is_row_major = {}, {}, true
  for n, d in ipairs(order) do
    extents[n], places[d], is_row_major = shape[d], n - 1, is_row_major and d == n
  end
  local dense = kpl.view(type, extents, { space = space, init = false })
  if is_row_major then return dense end
  local view = dense:transpose(places)
  dense:free()
  return view
end

return { new = new, allocate = allocate }

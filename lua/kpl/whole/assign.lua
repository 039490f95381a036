-- Stores an expression's values in a view.

local private = ...
local kpl = private.kpl
local kernels, tree = private.import "whole/kernel", private.import "whole/tree"

local assign = {}

local function store(kernel, space, target, root, is_placed)
  kernel.is_placed = is_placed
  kernel:nest(kernel:memory_order())
  local statements, value = kernel:code(root)
  local body = statements .. "\n" .. kernel:element(target) .. " = " .. value .. ";"
  kernel:launch(kernel.policy(space, kernel.extents), body)
end

--- A new view of the values, laid out as the operands are.
function assign.evaluate(caller, root)
  local operands = kernels.new(root.shape, root)
  local space = operands:space(caller)
  local target = tree.of(kernels.allocate(space, root.type.name, root.shape, operands:memory_order()))
  store(kernels.new(root.shape, target, root), space, target, root)
  return target.view
end

--- Whether an item might write an element that another has yet to read.
local function is_hazardous(kernel, destination)
  for _, view in ipairs(kernel.views) do
    if view ~= destination and private.overlap(view, destination) then return true end
  end
  return false
end

---@param space any nil to choose one
function assign.into(caller, destination, root, space)
  local target = tree.check_numbers(caller, tree.of(destination))
  local shape = tree.broadcast(target.shape, root.shape)
  if not shape or not tree.same_shape(shape, target.shape) then
    private.raise(("%s: an expression of shape %s does not broadcast to view '%s' of shape %s"):format(caller,
      tree.shape_text(root.shape), destination:label(), tree.shape_text(target.shape)))
  elseif root.type.kind > target.type.kind then
    private.raise(("%s: view '%s' of %s cannot hold an expression of %s: convert that with :astype(type) first"):format(
      caller, destination:label(), target.type.name, root.type.name))
  end
  root = tree.convert(root, target.type)

  local kernel = kernels.new(target.shape, target, root)
  local reaching_all = private.space_for(kernel.views)
  if reaching_all and not is_hazardous(kernel, destination) then
    return store(kernel, space or reaching_all, target, root, space ~= nil)
  end
  -- The values go by way of a temporary, in the operands' memory.
  local operands = kernels.new(target.shape, root)
  local where = space or operands:space(caller)
  local temporary = tree.of(kernels.allocate(where, target.type.name, target.shape, kernel:memory_order()))
  store(kernels.new(target.shape, temporary, root), where, temporary, root, space ~= nil)
  kpl.deep_copy(space, destination, temporary.view)
  temporary.view:free()
end

return assign

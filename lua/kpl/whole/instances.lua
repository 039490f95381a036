-- Orders our launches with the work on the GPU instances that a script or its host has made.
--
-- The engine leaves it to the user to order a launch with those. But here we chose the instance, as the engine does for
-- a copy that names no space, so the order is ours to keep. While there is no such instance, nothing waits.

local private = ...

local instances = {}

--- Waits for the work on these views. Call it before a launch on an instance that the script did not name, and after.
function instances.settle(views)
  if not private.has_gpu_instances() or private.is_recording() then return end
  for _, view in ipairs(views) do private.wait_for(view) end
end

return instances

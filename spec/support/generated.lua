-- Tells which way the generator went for a kernel. Call it before making views: it sets `dump_source`.
--
--   local fact = support.generated()
--   fact(label, "STREAMS")     the value of KPL_STREAMS in the source of the kernel with that label

local files = require "spec.support.files"
local kpl = require "kpl"

return function()
  local folder = files.temporary()
  kpl.configure { dump_source = folder }
  return function(label, name)
    local found
    for _, file in ipairs(files.list(folder, "^" .. label .. "%W")) do
      local value = tonumber(files.read(folder .. "/" .. file):match("#define KPL_" .. name .. " (%d+)"))
      found = math.max(found or value, value) -- --also-compile leaves other targets' sources too
    end
    return found
  end
end

-- Tells which way the generator went for a kernel. Call it before making views: it sets `dump_source`.
--
--   local fact, source = support.generated()
--   fact(label, "STREAMS")     the value of KPL_STREAMS in the source of the kernel with that label
--   source(label)              the whole source; of every target, one after another

local files = require "spec.support.files"
local kpl = require "kpl"

return function()
  local folder = files.temporary()
  kpl.configure { dump_source = folder }
  local function source(label)
    local texts = {}
    for n, file in ipairs(files.list(folder, "^" .. label .. "%W")) do texts[n] = files.read(folder .. "/" .. file) end
    return table.concat(texts)
  end
  local function fact(label, name)
    local found
    for value in source(label):gmatch("#define KPL_" .. name .. " (%d+)") do
      found = math.max(found or 0, tonumber(value)) -- --also-compile leaves other targets' sources too
    end
    return found
  end
  return fact, source
end

-- Runs the Lua blocks of each page, in order, as one script whose line numbers are the page's.

local manual = require "spec.support.manual"
local mpi = require "spec.mpi.launch"
local support = require "spec.support"
local files, shell = support.files, support.shell

local function script_of(page)
  local lines, inside, found = {}, false, false
  for line in (files.read(page) or ""):gmatch "([^\n]*)\n" do
    if line:find "^%s*```" then
      inside = line:find "```lua$" ~= nil
      found = found or inside
      line = ""
    end
    lines[#lines + 1] = inside and line or ""
  end
  return found and table.concat(lines, "\n")
end

local pages = { "README.md" }
for _, name in ipairs(files.list("docs", "%.md$")) do pages[#pages + 1] = "docs/" .. name end

describe("the manual", function()
  for _, page in ipairs(pages) do
    local script = script_of(page)
    if script then
      it("has Lua that runs, in " .. page, function()
        local uses_mpi = script:find "kpl.mpi"
        if uses_mpi and mpi.missing then return pending(mpi.missing) end
        local result = uses_mpi and mpi.script(nil, script) or shell.script(script)
        if support.lacks(result.stderr) then return pending(support.lacks(result.stderr)) end
        shell.output(result)
      end)
    end
  end

  it("links only to files and headings that exist", function() assert.same({}, manual.broken_links(files.root)) end)
end)

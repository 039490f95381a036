-- Runs the Lua blocks of each page, in order, as one script whose line numbers are the page's.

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
        local env = { ASAN_OPTIONS = script:find "kpl.mpi" and "detect_leaks=0" or nil } -- Open MPI leaks
        shell.output(shell.script(script, { env = env }))
      end)
    end
  end

  it("links only to files that exist", function()
    for _, page in ipairs(pages) do
      local prose = (files.read(page) or ""):gsub("```.-```", ""):gsub("`.-`", "")
      for target in prose:gmatch "%]%(([^):#]+)[)#]" do
        assert.is_true(files.exists(page:gsub("[^/]*$", "") .. target), page .. " links to " .. target)
      end
    end
  end)
end)

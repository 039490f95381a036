-- The manual's links, in the repository or in an installed copy.
--
--   manual.broken_links(folder)   follows every link from the README.md in `folder`, and from each page in its docs/
--                                 and examples/; lists those whose file or heading does not exist

local files = require "spec.support.files"

local manual = {}

local function without_code_blocks(path) return (files.read(path):gsub("```.-```", "")) end

--- A heading's anchor is its words in lower case, without punctuation, joined by hyphens.
local function has_anchor(path, anchor)
  for heading in ("\n" .. without_code_blocks(path)):gmatch "\n#+ ([^\n]*)" do
    if heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-") == anchor then return true end
  end
  return false
end

local function leads_somewhere(page, link)
  local name, anchor = link:match "^([^#]*)#?(.*)$"
  local path = name == "" and page or page:gsub("[^/]*$", "") .. name
  if not files.exists(path) then return false end
  return anchor == "" or not path:find "%.md$" or has_anchor(path, anchor)
end

function manual.broken_links(folder)
  local pages, broken = { "README.md" }, {}
  for _, name in ipairs(files.list(folder .. "/docs", "%.md$")) do pages[#pages + 1] = "docs/" .. name end
  for _, name in ipairs(files.list(folder .. "/examples", "^[^.]*$")) do
    local page = "examples/" .. name .. "/README.md"
    if files.exists(folder .. "/" .. page) then pages[#pages + 1] = page end
  end
  for _, page in ipairs(pages) do
    local path = folder .. "/" .. page
    for link in without_code_blocks(path):gsub("`.-`", ""):gmatch "%]%(([^):]+)%)" do
      if not leads_somewhere(path, link) then broken[#broken + 1] = page .. " links to " .. link end
    end
  end
  return broken
end

return manual

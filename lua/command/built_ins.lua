-- help() for the built-ins of kernels. Its words are the manual's, whose pages on them are built into the command.

local private = ...

local PAGES = { "kernels", "teams", "containers", "types", "algorithms" }
local LINE_WIDTH = 78

--- Without Markdown's links, and filled to the width of a terminal.
local function plain(text, indent)
  local lines = {}
  for word in text:gsub("%[([^%]]*)%]%([^)]*%)", "%1"):gsub("[`\\]", ""):gmatch "%S+" do
    local fits = #lines > 0 and #lines[#lines] + 1 + #word <= LINE_WIDTH
    if fits then lines[#lines] = lines[#lines] .. " " .. word else lines[#lines + 1] = indent .. word end
  end
  return table.concat(lines, "\n")
end

local function cells_of(row)
  local cells = {}
  for cell in row:gsub("\\|", "\1"):gmatch "|([^|]*)" do cells[#cells + 1] = cell:gsub("\1", "|") end
  return cells
end

--- Calls `visit(block, place, before)` for each paragraph, list and table, where `before` is the block above it.
local function each_block(visit)
  local files = private.embedded()
  for _, page in ipairs(PAGES) do
    local place, before
    for block in (files["docs/" .. page .. ".md"]:gsub("```.-```", "") .. "\n"):gmatch "(%S.-)\n\n" do
      local heading = block:match "^#+ (.*)"
      if heading then place = ('docs/%s.md, under "%s"'):format(page, heading) else visit(block, place, before) end
      before = not heading and block or nil
    end
  end
end

local function describe_row(heads, cells)
  local parts = { plain(cells[1], "") }
  for n = 2, #cells do
    local head = heads[n]:find "Meaning" and "" or heads[n]:gsub("%s+$", "") .. ":"
    if cells[n]:find "%S" then parts[#parts + 1] = plain(head .. cells[n], "  ") end
  end
  return table.concat(parts, "\n")
end

--- The rows that define the name, in the first table that has any; and the paragraph above that. Such a row starts with
--- nothing but code.
local function find_rows(name, page)
  local found
  each_block(function(block, place, before)
    if found or not block:find "^|" or not place:find(page) then return end
    local heads, parts = cells_of(block:match "[^\n]*"), {}
    for row in block:gmatch "\n([^\n]*)" do
      local cells = cells_of(row)
      local is_code = not cells[1]:gsub("`.-`", ""):find "%a"
      if is_code and cells[1]:find("[` ]" .. name .. "[`( ]") then parts[#parts + 1] = describe_row(heads, cells) end
    end
    if #parts == 0 then return end
    if before and not before:find "^[|-]" then parts[#parts + 1] = plain(before:gsub(":$", "."), "") end
    found = ("%s\n\nThere is more in %s."):format(table.concat(parts, "\n\n"), place)
  end)
  return found
end

--- The first paragraph, item or row that has the name.
local function find_mention(name)
  local found
  each_block(function(block, place)
    for part in (block:gsub("\n([-|])", "\1%1") .. "\1"):gmatch "(.-)\1" do
      if not found and part:find("%f[%w_]" .. name .. "%f[^%w_]") then
        found = ("%s\n\nThere is more in %s."):format(plain(part, ""), place)
      end
    end
  end)
  return found
end

local IN_A_KERNEL = [[
In a kernel, kpl_NAME runs this algorithm on spans in one thread, and kpl_team_NAME
shares it among a team. Write the parameters of an expression before it, as in
kpl_count_if(row, x, x > 0).

]]

---@return string? nil if the manual has no such name
return function(name)
  if not name:find "^[%a_][%w_]*$" then return nil end
  if not name:find "^[kK][pP][lL]_" then return find_rows(name, "types") end
  local algorithm = find_rows(name:gsub("^kpl_", ""):gsub("^team_", ""), "algorithms")
  return find_rows(name, "") or algorithm and IN_A_KERNEL .. algorithm or find_mention(name)
end

-- Draws a view of rank 1 as a line. Where several elements share a column of dots, it covers all their values.

local private = ...
local bins_of, scales = private.import "plot/bins", private.import "plot/scale"

local DEFAULT_HEIGHT = 15

--- A Braille character has 2 by 4 dots. These are their bits, by column and row.
local BRAILLE = { { 1, 2, 4, 64 }, { 8, 16, 32, 128 } }

local UNICODE = {
  dots = BRAILLE, side = "│", tick = "┤", corner = "└", floor = "─", nan = "×", above = "↑", below = "↓",
  character = function(bits) return string.char(0xe2, 0xa0 + math.floor(bits / 64), 0x80 + bits % 64) end,
}
local PLAIN = {
  dots = { { 1 } }, side = "|", tick = "+", corner = "+", floor = "-", nan = "?", above = "^", below = "v",
  character = function() return "*" end,
}

local LINE_COLOUR, MARK_COLOUR = "36", "31"

local function round(x) return math.floor(x + 0.5) end

--- Returns the dots as `dots[x][y]`, from 0 at the top left; and the bins that hold what is not finite, by their x.
local function trace(bins, scale, width, height)
  local dots, odd = {}, {}
  for x = 0, width - 1 do dots[x] = {} end
  local function fill(x, from, to)
    for y = math.max(round(math.min(from, to)), 0), math.min(round(math.max(from, to)), height - 1) do
      dots[x][y] = true
    end
  end
  local function y_of(value) return (1 - scale:place(value)) * (height - 1) end

  local last_x, last_y
  for n, bin in ipairs(bins) do
    local x = round((n - 1) * (width - 1) / math.max(#bins - 1, 1))
    if bin.nan + bin.above + bin.below > 0 then odd[x] = bin end
    local y = bin.finite > 0 and y_of(bin.mean) or nil
    if y then fill(x, y_of(bin.least), y_of(bin.most)) end
    if y and last_y then
      local slope = (y - last_y) / (x - last_x)
      local function y_at(place) return last_y + slope * (math.max(last_x, math.min(place, x)) - last_x) end
      -- A gentle slope takes one dot in each column, and a steep one leaves no gap.
      local reach = math.max(0.5 - 0.5 / math.abs(slope), 0)
      for column = last_x, x do fill(column, y_at(column - reach), y_at(column + reach)) end
    end
    last_x, last_y = x, y
  end
  return dots, odd
end

local function character_at(dots, glyphs, row, column)
  local bits = 0
  for x, of_column in ipairs(glyphs.dots) do
    for y, bit in ipairs(of_column) do
      if dots[(column - 1) * #glyphs.dots + x - 1][(row - 1) * #of_column + y - 1] then bits = bits + bit end
    end
  end
  return bits == 0 and " " or glyphs.character(bits)
end

--- The axis marks where the elements that are not finite lie.
local function floor_of(odd, glyphs, style, width)
  local cells = {}
  for column = 1, width do cells[column] = glyphs.floor end
  for x = 0, width * #glyphs.dots - 1 do
    local kind = odd[x] and (odd[x].nan > 0 and "nan" or odd[x].above > 0 and "above" or "below")
    if kind then cells[math.floor(x / #glyphs.dots) + 1] = style.paint(MARK_COLOUR, glyphs[kind]) end
  end
  return table.concat(cells)
end

---@return string[] lines
---@return Bin whole
---@return table marks what stands for a NaN, and for the infinities
return function(view, options, style)
  local glyphs = style.has_unicode and UNICODE or PLAIN
  local width, height, size = options.width, options.height or DEFAULT_HEIGHT, view:size()
  local dots_across, dots_down = width * #glyphs.dots, height * #glyphs.dots[1]
  local grid, whole = bins_of(view:reshape { 1, size }, 1, math.min(size, dots_across))
  local scale = scales.new(whole.least, whole.most, options)
  local dots, odd = trace(grid[1], scale, dots_across, dots_down)

  local labels = { scale:label(1), [height] = scale:label(0) }
  if height % 2 == 1 then labels[(height + 1) / 2] = scale:label(0.5) end
  local margin, lines = (" "):rep(scales.align(labels, height)), {}
  for row = 1, height do
    local cells = {}
    for column = 1, width do cells[column] = character_at(dots, glyphs, row, column) end
    lines[row] = labels[row] .. " " .. (labels[row] == margin and glyphs.side or glyphs.tick)
      .. style.paint(LINE_COLOUR, (table.concat(cells):gsub(" +$", "")))
  end
  local first, stop = view:bounds(0)
  lines[height + 1] = margin .. " " .. glyphs.corner .. floor_of(odd, glyphs, style, width)
  lines[height + 2] = margin .. "  " .. scales.ends(scales.index(first), scales.index(stop - 1), width)
  local marks = {}
  for _, kind in ipairs { "nan", "above", "below" } do marks[kind] = style.paint(MARK_COLOUR, glyphs[kind]) end
  return lines, whole, marks
end

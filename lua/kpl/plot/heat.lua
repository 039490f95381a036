-- Draws a view of rank 2 as a heat map, with row 0 at the top. A character is twice as tall as it is wide, so in colour
-- it holds two square pixels. Where several elements share a pixel, it shows their mean.

local private = ...
local bins_of, scales = private.import "plot/bins", private.import "plot/scale"

local DEFAULT_HEIGHT, MOST_ZOOM, THINNEST, BAR_WIDTH = 24, 6, 12, 27
local SHADES = ".:-=+*#%@"

--- Those of a terminal's 256 colours that follow the colours of save_png, and grow lighter as they do; and a grey.
local NUMBERED_COLOURS, GREY = { 17, 53, 54, 90, 126, 161, 167, 203, 209, 215, 221, 222, 229 }, 244

-- ---- Pixels. A pixel is a place on the scale, from 0 to 1; or false, for NaN ----

local function step_of(pixel, steps) return math.min(math.floor(pixel * steps) + 1, steps) end

--- What follows 38 or 48 in a terminal's code for a colour.
local function colour_code(pixel, style)
  if pixel and style.has_true_colour then return (";2;%d;%d;%d"):format(private.heat_colour(pixel)) end
  return ";5;" .. (pixel and NUMBERED_COLOURS[step_of(pixel, #NUMBERED_COLOURS)] or GREY)
end

---@param lower number|false|nil nil if the picture ends with the upper one
local function character(style, upper, lower)
  if not style.has_colour then
    local shade = upper and step_of(upper, #SHADES)
    return shade and SHADES:sub(shade, shade) or "?"
  end
  local background = lower ~= nil and ";48" .. colour_code(lower, style) or ""
  return style.paint("38" .. colour_code(upper, style) .. background, "▀")
end

--- A NaN or an infinity shows, however many finite elements share its pixel.
local function pixel_of(bin, scale)
  if bin.nan > 0 then return false end
  return bin.above > 0 and 1 or bin.below > 0 and 0 or math.max(0, math.min(scale:place(bin.mean), 1))
end

-- ---- The picture ----

--- The pixels down and across. They keep the view's proportions, unless that would leave a mere sliver.
---@param stacked integer the pixels in a character
local function fit(rows, columns, height, width, stacked)
  local zoom = math.min(2 * height / rows, width / columns, MOST_ZOOM)
  if zoom > 1 then zoom = math.max(math.floor(zoom / 2) * 2, 1) end
  local function side(extent, factor, most)
    return math.max(math.floor(extent * factor + 0.5), math.min(extent, THINNEST, most))
  end
  return side(rows, zoom * stacked / 2, height * stacked), side(columns, zoom, width)
end

local function scale_of(grid, options)
  local least, most = math.huge, -math.huge
  for _, row in ipairs(grid) do
    for _, bin in ipairs(row) do
      if bin.finite > 0 then least, most = math.min(least, bin.mean), math.max(most, bin.mean) end
    end
  end
  return scales.new(least, most, options)
end

local function colour_bar(scale, style)
  local cells = {}
  for n = 1, BAR_WIDTH do cells[n] = character(style, (n - 1) / (BAR_WIDTH - 1), (n - 1) / (BAR_WIDTH - 1)) end
  return scale:label(0) .. " " .. table.concat(cells) .. " " .. scale:label(1)
end

---@return string[] lines
---@return Bin whole
---@return table marks what stands for a NaN, and for the infinities
return function(view, options, style)
  local rows, columns = view:extent(0), view:extent(1)
  local stacked = style.has_colour and 2 or 1
  local down, across = fit(rows, columns, options.height or DEFAULT_HEIGHT, options.width, stacked)
  local height = math.ceil(down / stacked)
  local grid, whole = bins_of(view:zero_based(), math.min(rows, down), math.min(columns, across))
  local scale = scale_of(grid, options)
  local function pixel(y, x)
    if y >= down then return nil end
    return pixel_of(grid[math.floor(y * #grid / down) + 1][math.floor(x * #grid[1] / across) + 1], scale)
  end

  local top, bottom = view:bounds(0)
  local labels = { [height] = scales.index(bottom - 1) }
  labels[1] = scales.index(top)
  local margin, lines = (" "):rep(scales.align(labels, height) + 1), {}
  for row = 1, height do
    local cells, y = {}, (row - 1) * stacked
    for x = 0, across - 1 do cells[x + 1] = character(style, pixel(y, x), pixel(y + 1, x)) end
    lines[row] = labels[row] .. " " .. table.concat(cells)
  end
  local left, right = view:bounds(1)
  lines[height + 1] = margin .. scales.ends(scales.index(left), scales.index(right - 1), across)
  lines[height + 2] = margin .. colour_bar(scale, style)
  if whole.finite > 0 and (#grid < rows or #grid[1] < columns) then
    lines[height + 3] = ("%smeans of up to %.0f x %.0f elements, which go from %g to %g"):format(margin,
      math.ceil(rows / #grid), math.ceil(columns / #grid[1]), whole.least, whole.most)
  end
  return lines, whole,
    { nan = character(style, false, false), above = character(style, 1, 1), below = character(style, 0, 0) }
end

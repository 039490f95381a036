-- kpl.plot: its arguments, what the terminal can show, and the words around the picture.

local private = ...
local raise, describe = private.raise, private.describe
local tree, types = private.import "whole/tree", private.import "whole/types"

local MARGIN, NARROWEST, WIDEST, LARGEST_SIDE = 16, 10, 100, 1000

local function is_set(variable) return (os.getenv(variable) or "") ~= "" end

local function style_of_output()
  local columns = private.terminal_width(true)
  local style = { columns = columns or 80, has_unicode = columns ~= nil and os.getenv "TERM" ~= "dumb" }
  style.has_colour = style.has_unicode and not is_set "NO_COLOR"
  style.has_true_colour = os.getenv "COLORTERM" == "truecolor" or os.getenv "COLORTERM" == "24bit"
  function style.paint(code, text)
    return style.has_colour and text ~= "" and "\27[" .. code .. "m" .. text .. "\27[0m" or text
  end
  return style
end

local function is_limit(value) return type(value) == "number" and math.abs(value) < math.huge end
local function is_side(value) return is_limit(value) and value % 1 == 0 and value >= 2 and value <= LARGEST_SIDE end

local LIMIT = { test = is_limit, words = "a finite number" }
local SIDE = { test = is_side, words = "a whole number from 2 to " .. LARGEST_SIDE }
local OPTIONS = { min = LIMIT, max = LIMIT, width = SIDE, height = SIDE }

local function check_options(caller, given, style)
  if given ~= nil and type(given) ~= "table" then
    raise(("%s: the options must be a table, not %s"):format(caller, describe(given)))
  end
  local options = { width = math.max(NARROWEST, math.min(style.columns - MARGIN, WIDEST)) }
  for key, value in pairs(given or {}) do
    local option = OPTIONS[key] or raise(("%s: unknown option %s (the options are min, max, width and height)"):format(
      caller, describe(key)))
    if not option.test(value) then
      raise(("%s: option %s must be %s, not %s"):format(caller, key, option.words, describe(value)))
    end
    options[key] = option == SIDE and math.floor(value) or value + 0.0
  end
  if options.min and options.max and options.min >= options.max then
    raise(("%s: option min, %g, must be below option max, %g"):format(caller, options.min, options.max))
  end
  return options
end

local function check_subject(caller, subject)
  local node = tree.check_numbers(caller, tree.of_array(caller, "the first argument", subject))
  if #node.shape ~= 1 and #node.shape ~= 2 then
    raise(("%s: the rank must be 1 or 2, not %d: take a slice with v:sub, or reduce with v:mean(d)"):format(caller,
      #node.shape))
  elseif node.type.kind == types.COMPLEX then
    raise(caller .. ': cannot draw complex numbers: take v:field "re", or kpl.expr("cabs(z)", { z = z })')
  elseif private.is_recording() then
    raise(caller .. ": cannot read the elements of a view while recording a graph")
  end
  return node
end

--- A line that counts the elements that are not finite; or nil.
local function legend(whole, marks)
  local parts = {}
  for _, kind in ipairs { { "nan", "NaN" }, { "above", "+inf" }, { "below", "-inf" } } do
    local count = whole[kind[1]]
    if count > 0 then parts[#parts + 1] = ("%s %s: %.0f"):format(marks[kind[1]], kind[2], count) end
  end
  return #parts > 0 and table.concat(parts, "   ") or nil
end

local function plot(caller, subject, given)
  local style = style_of_output()
  local node, options = check_subject(caller, subject), check_options(caller, given, style)
  local name = node.view and ('view "%s"'):format(node.view:label()) or "expression"
  local heading = ("%s: %s, shape %s"):format(name, node.type.name, tree.shape_text(node.shape))
  if tree.size(node.shape) == 0 then
    io.stdout:write(heading, ", empty\n")
    return
  end
  local draw = private.import(#node.shape == 1 and "plot/line" or "plot/heat")
  local lines, whole, marks = draw(node.view or subject:eval(), options, style)
  lines[#lines + 1] = legend(whole, marks)
  io.stdout:write(heading, "\n", table.concat(lines, "\n"), "\n")
end

return { plot = plot }

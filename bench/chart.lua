-- Draws the tables of a Markdown page of bench/run's output, and prints each one's geometric mean against Kokkos:
--
--   kpl bench/chart.lua docs/performance.md docs/performance.svg

--- The rows of the mean. Each group counts once.
local groups = {
  { "triad", "dot", "sum" },
  { "mdrange_sum" },
  { "stencil_right", "stencil_left", "stencil_ghost" },
  { "scan_i32", "scan_f64" },
  { "fill_random" },
  { "team_count" },
  { "copy_if" },
  { "sort" },
}

--- For each table, its heading and each row's ratios: to Kokkos, and to the first other peer.
local function read_panels(path)
  local panels, heading, row = {}, "", {}
  for line in io.lines(path) do
    heading = line:match "^#+ (.*)" or heading
    local name, peer, ratio = line:match "^| ([%w_]*) |.*| ([^|]+) | [^|]+ | ([%d.]+) |$"
    if line:find "^| Row | kpl |" then
      panels[#panels + 1] = { title = heading }
    elseif name and #panels > 0 then
      if name ~= "" then row = {} end
      panels[#panels][name] = row
      local key = peer == "Kokkos" and "kokkos" or "other"
      row[key] = row[key] or tonumber(ratio)
      if peer == "std::sort" then row.kokkos = row.other end -- On a CPU, that is what Kokkos calls.
    end
  end
  return panels
end

--- Over the first `count` groups.
local function kokkos_mean(panel, count)
  local sum = 0
  for n = 1, count do
    for _, name in ipairs(groups[n]) do sum = sum + math.log(panel[name].kokkos) / #groups[n] end
  end
  return math.exp(sum / count)
end

local left, width, gap, top, step = 110, 230, 25, 62, 20
local colours = { other = "#0072b2", kokkos = "#d55e00" }
local svg, names = {}, {}
for _, group in ipairs(groups) do
  for _, name in ipairs(group) do names[#names + 1] = name end
end
local bottom = top + step * #names

local function add(format, ...) svg[#svg + 1] = format:format(...) end

local function draw(panel, x0)
  local function x_of(ratio) return x0 + width * (math.log(math.min(ratio, 32), 2) + 1) / 6 end
  add('<text x="%d" y="%d" font-weight="bold">%s</text>', x0, top - 12, panel.title)
  for power = -1, 5 do
    local x = x_of(2 ^ power)
    add('<path d="M%.1f %dV%d" stroke="%s"/>', x, top, bottom, power == 0 and "#333" or "#ddd")
    add('<text x="%.1f" y="%d" text-anchor="middle">%g</text>', x, bottom + 14, 2 ^ power)
  end
  for n, name in ipairs(names) do
    for offset, key in ipairs { "other", "kokkos" } do
      local y = top + step * (n - 1) + 7 * offset
      add('<path d="M%.1f %dH%.1f" stroke="%s" stroke-width="6"/>', x_of(1), y, x_of(panel[name][key]), colours[key])
    end
  end
end

local panels = read_panels(arg[1])
add('<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">',
  left + #panels * (width + gap), bottom + 24)
add '<rect width="100%%" height="100%%" fill="white"/>'
add('<text x="%d" y="20">Peer time over kpl time, against <tspan fill="%s">the first peer in the table</tspan> and '
  .. '<tspan fill="%s">Kokkos</tspan>. kpl is the faster to the right of 1.</text>',
  left, colours.other, colours.kokkos)
for n, name in ipairs(names) do add('<text x="8" y="%d">%s</text>', top + step * n - 5, name) end
for n, panel in ipairs(panels) do
  draw(panel, left + (n - 1) * (width + gap))
  print(("%s: %.1f times Kokkos, and %.1f without the sort"):format(
    panel.title, kokkos_mean(panel, #groups), kokkos_mean(panel, #groups - 1)))
end
add "</svg>\n"
local file = assert(io.open(arg[2], "w"))
assert(file:write(table.concat(svg, "\n")))
assert(file:close())

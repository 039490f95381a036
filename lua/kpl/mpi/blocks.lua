-- How a grid is cut into blocks, and which rank has which. A box is a list of {lo, hi}, one for each dimension.

local blocks = {}

--- How many blocks to cut each dimension from `d` on into, so that `ranks` blocks have the least area between them.
--- Of equals it takes the one that cuts the first dimensions most, since their faces are contiguous.
---@param least integer the fewest cells across a block
---@return integer[]? cuts by dimension; nil if there is no way
---@return number cost the area, over the grid's volume
local function best_cuts(shape, least, ranks, d)
  if d > #shape then return ranks == 1 and {} or nil, 0 end
  local best, best_cost = nil, math.huge
  for count = math.min(ranks, math.max(1, math.floor(shape[d] / least))), 1, -1 do
    if ranks % count == 0 then
      local cuts, cost = best_cuts(shape, least, math.floor(ranks / count), d + 1)
      cost = cost + (count - 1) / shape[d]
      if cuts and cost < best_cost * (1 - 1e-9) then
        cuts[d] = count
        best, best_cost = cuts, cost
      end
    end
  end
  return best, best_cost
end

--- What a grid knows, by dimension. Users see only its methods.
---@class kpl.GridPlan
---@field shape integer[]
---@field halo integer
---@field periodic boolean[]
---@field cuts integer[] blocks across
---@field lo integer[] the first cell that this rank owns
---@field hi integer[] one past the last
---@field below integer[] the neighbours, with holes at the edges
---@field above integer[]

--- Calls `visit` for each dimension, last first, with a rank's position there and the step to the next rank along it.
---@param visit fun(d: integer, position: integer, step: integer)
local function each_position(plan, peer, visit)
  local step = 1
  for d = #plan.shape, 1, -1 do
    visit(d, math.floor(peer / step) % plan.cuts[d], step)
    step = step * plan.cuts[d]
  end
end

--- The cells that a rank owns. Cells left over go to the first blocks, one each.
---@return integer[][] # {lo, hi} for each dimension
function blocks.block_of(plan, peer)
  local block = {}
  each_position(plan, peer, function(d, position)
    local each, extra = math.floor(plan.shape[d] / plan.cuts[d]), plan.shape[d] % plan.cuts[d]
    block[d] = { position * each + math.min(position, extra), (position + 1) * each + math.min(position + 1, extra) }
  end)
  return block
end

--- The inverse of block_of, as a C function of a cell's indices. It gives -1 beyond an edge that is not periodic.
function blocks.owner_source(plan, name)
  local parameters, lines = {}, {}
  each_position(plan, 0, function(d, _, step)
    local each, extra = math.floor(plan.shape[d] / plan.cuts[d]), plan.shape[d] % plan.cuts[d]
    local values = { x = "x" .. d, n = plan.shape[d], each = each, extra = extra, step = step }
    local outside = plan.periodic[d] and "$x = ($x % $n + $n) % $n;" or "return -1;"
    local text = "  if ($x < 0 || $x >= $n) " .. outside .. "\n"
      .. "  rank += $step * ($x / ($each + 1) < $extra ? $x / ($each + 1) : ($x - $extra) / $each);\n"
    parameters[d] = "int64_t " .. values.x
    lines[d] = text:gsub("%$(%a+)", function(key) return key == "x" and values.x or ("%d"):format(values[key]) end)
  end)
  return ("int %s(%s) {\n  int rank = 0;\n%s  return rank;\n}\n"):format(name, table.concat(parameters, ", "),
    table.concat(lines))
end

--- Cuts a grid among `size` ranks.
---@return kpl.GridPlan? # nil if there is no way
function blocks.plan(shape, halo, periodic, rank, size)
  local cuts = best_cuts(shape, math.max(halo, 1), size, 1)
  if not cuts then return nil end
  local plan = { shape = shape, halo = halo, periodic = periodic, cuts = cuts }
  plan.lo, plan.hi, plan.below, plan.above = {}, {}, {}, {}
  for d, bounds in ipairs(blocks.block_of(plan, rank)) do plan.lo[d], plan.hi[d] = bounds[1], bounds[2] end
  each_position(plan, rank, function(d, position, step)
    local function neighbour(at)
      if periodic[d] or at >= 0 and at < cuts[d] then return rank + (at % cuts[d] - position) * step end
    end
    plan.below[d], plan.above[d] = neighbour(position - 1), neighbour(position + 1)
  end)
  return plan
end

--- The owned cells that are at least a halo away from every neighbour.
---@return integer[] lo
---@return integer[] hi
function blocks.interior(plan)
  local lo, hi = {}, {}
  for d = 1, #plan.shape do
    lo[d] = math.min(plan.lo[d] + (plan.below[d] and plan.halo or 0), plan.hi[d])
    hi[d] = math.max(plan.hi[d] - (plan.above[d] and plan.halo or 0), lo[d])
  end
  return lo, hi
end

--- Calls `visit` for each slab of the other owned cells. It peels one dimension after another off the block, so the
--- largest slabs have the longest rows.
---@param visit fun(lo: integer[], hi: integer[]) which must not keep the lists
function blocks.each_rim_slab(plan, visit)
  local inner_lo, inner_hi = blocks.interior(plan)
  local lo, hi = {}, {}
  for d = 1, #plan.shape do lo[d], hi[d] = plan.lo[d], plan.hi[d] end
  for d = 1, #plan.shape do
    for _, side in ipairs { { plan.lo[d], inner_lo[d] }, { inner_hi[d], plan.hi[d] } } do
      lo[d], hi[d] = side[1], side[2]
      if lo[d] < hi[d] then visit(lo, hi) end
    end
    lo[d], hi[d] = inner_lo[d], inner_hi[d]
    if lo[d] == hi[d] then return end
  end
end

--- What this rank sends in one direction: a step of -1, 0 or 1 along each dimension.
--- Along a dimension with no step, it includes the boundary values beyond an edge of the grid.
---@return integer? peer nil if there is no neighbour that way
---@return integer[][] edge the cells that are sent there
---@return integer[][] halo the cells that are received from there
local function side_towards(plan, rank, steps)
  local peer, edge, halo, width = rank, {}, {}, plan.halo
  for d, step in ipairs(steps) do
    local lo, hi, below, above = plan.lo[d], plan.hi[d], plan.below[d], plan.above[d]
    if step == 0 then
      edge[d] = { below and lo or lo - width, above and hi or hi + width }
      halo[d] = edge[d]
    elseif step < 0 and below then
      peer, edge[d], halo[d] = peer + below - rank, { lo, lo + width }, { lo - width, lo }
    elseif step > 0 and above then
      peer, edge[d], halo[d] = peer + above - rank, { hi - width, hi }, { hi, hi + width }
    else
      return nil, edge, halo
    end
  end
  return peer, edge, halo
end

--- The boxes that this rank trades with one peer, which may be itself. A peer's nth edge fills the nth halo.
---@class kpl.GridLink
---@field peer integer
---@field edges integer[][][]
---@field halos integer[][][]

--- The links to all the neighbours, those across corners too.
---@return kpl.GridLink[]
function blocks.links(plan, rank)
  local links, by_peer, steps = {}, {}, {}
  local function visit(d, has_moved)
    if d <= #plan.shape then
      for step = -1, 1 do
        steps[d] = step
        visit(d + 1, has_moved or step ~= 0)
      end
      return
    end
    local peer, edge, halo = side_towards(plan, rank, steps)
    if not (peer and has_moved) then return end
    if not by_peer[peer] then
      by_peer[peer] = { peer = peer, edges = {}, halos = {} }
      links[#links + 1] = by_peer[peer]
    end
    -- The peer meets the opposite directions in the opposite order.
    table.insert(by_peer[peer].edges, edge)
    table.insert(by_peer[peer].halos, 1, halo)
  end
  if plan.halo > 0 then visit(1, false) end
  return links
end

return blocks

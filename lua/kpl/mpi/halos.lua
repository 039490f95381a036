-- Exchanges of a grid's halos: their checks, and the packers that a grid keeps between them.

local private = ...
local blocks, checks = private.import "mpi/blocks", private.import "mpi/checks"
local instances, packing = private.import "whole/instances", private.import "mpi/packing"

local wire = private.mpi
local refuse = checks.refuse
local rank = wire.public.rank()

local NONE = {}
local NO_PACKER = { messages = NONE } -- for a grid with no neighbours

local halos = {}

--- What a grid keeps for its exchanges.
---@class kpl.GridTraffic
---@field links kpl.GridLink[]
---@field words string the part of an exchange's words that describes the grid
---@field type_of table<kpl.View, string> the views that are known to fit
---@field idle table<any, table<string, kpl.Packer[]>> the packers that no exchange is using, by space and words

---@type table<kpl.GridPlan, kpl.GridTraffic>
local traffic_of = setmetatable({}, { __mode = "k" })

--- The exchanges that have started and not ended, by the object that the script holds. They are never collected, since
--- messages are on their way into their buffers.
local under_way = {}

local function traffic_for(plan)
  traffic_of[plan] = traffic_of[plan] or {
    links = blocks.links(plan, rank),
    words = (" on %s with a halo of %d"):format(checks.spell(plan.shape), plan.halo),
    type_of = setmetatable({}, { __mode = "k" }),
    idle = {},
  }
  return traffic_of[plan]
end

local function check_not_under_way(name, view)
  for _, exchange in pairs(under_way) do
    for _, other in ipairs(exchange.views) do
      if rawequal(view, other) then
        refuse(name, 'view "%s" is in an earlier exchange, which has had no wait()', view:label())
      end
    end
  end
end

--- The views as a new list, and the space that reaches them.
local function check_views(name, plan, traffic, given)
  wire.check()
  local views, type_of = checks.list_of_views(name, given), traffic.type_of
  local space, why_not = private.space_for(views)
  for n = 1, #views do
    local view = views[n]
    if next(under_way) then check_not_under_way(name, view) end
    if not type_of[view] then
      checks.on_grid(name, plan, view)
      type_of[view] = tostring(view:type())
    end
  end
  return views, space or refuse(name, "%s", why_not)
end

--- Gives an exchange its words, which the neighbours must agree on, and a packer that no other is using.
local function equip(name, exchange, traffic, space)
  local types = {}
  for n, view in ipairs(exchange.views) do types[n] = traffic.type_of[view] end
  local words = "{" .. table.concat(types, ", ") .. "}" .. traffic.words
  local idle = traffic.idle[space] or {}
  traffic.idle[space], idle[words] = idle, idle[words] or {}
  exchange.words, exchange.idle = words, idle[words]
  exchange.packer = table.remove(exchange.idle) or packing.new(name, traffic.links, exchange.views, space)
end

local function begin(name, plan, traffic, given, is_checked)
  local views, space = check_views(name, plan, traffic, given)
  local exchange = { views = views, words = "", packer = NO_PACKER }
  if traffic.links[1] then equip(name, exchange, traffic, space) end
  local packer = exchange.packer
  if is_checked then
    exchange.fingerprints = {}
    for n, view in ipairs(views) do exchange.fingerprints[n] = wire.fingerprint(view) end
  end
  if packer.buffer then
    instances.settle(views)
    packing.pack(packer, views)
  end
  exchange.messages = wire.start_exchange(exchange.words, packer.messages, packer.buffer)
  return exchange
end

--- Starts an exchange. If this rank cannot, its neighbours must not wait for it.
local function start(name, plan, given, is_checked)
  local traffic = traffic_for(plan)
  local started, result = pcall(begin, name, plan, traffic, given, is_checked)
  if started then return result end
  for _, link in ipairs(traffic.links) do
    if link.peer ~= rank then wire.decline_exchange(link.peer) end
  end
  error(result, 0)
end

local function finish(name, exchange)
  local views, packer = exchange.views, exchange.packer
  local trouble = wire.finish_exchange(exchange.messages, packer.buffer)
  if exchange.idle then table.insert(exchange.idle, packer) end
  if trouble then refuse(name, "%s", trouble) end
  private.space_for(views) -- which refuses a view that has been freed
  for n, before in ipairs(exchange.fingerprints or NONE) do
    if before ~= wire.fingerprint(views[n]) then
      refuse(name, 'view "%s" was changed between start_exchange and wait', views[n]:label())
    end
  end
  if packer.buffer then
    instances.settle(views)
    packing.unpack(packer, views)
    instances.settle(views)
  end
end

function halos.exchange(plan, given)
  local name, traffic = "grid:exchange", traffic_for(plan)
  if traffic.links[1] then
    finish(name, start(name, plan, given, false))
  else
    check_views(name, plan, traffic, given)
  end
end

local Exchange = {}
local exchange_class = { __index = Exchange, __name = "kpl.exchange" }
private.classes.exchange = Exchange

function halos.start(plan, given)
  local handle = setmetatable({}, exchange_class)
  under_way[handle] = start("grid:start_exchange", plan, given, private.is_checked())
  return handle
end

function Exchange:wait(...)
  local name = "exchange:wait"
  if getmetatable(self) ~= exchange_class then refuse(name, "call it on what start_exchange gave, with a colon") end
  checks.no_more(name, ...)
  wire.check()
  local exchange = under_way[self] or refuse(name, "this exchange has had its wait() already")
  under_way[self] = nil
  finish(name, exchange)
end

return halos

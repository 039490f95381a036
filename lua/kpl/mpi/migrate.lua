-- mpi.migrate: sends each row of some views to a rank of its own choosing.
--
-- Most rows usually stay, so only those that leave are sorted and cross to the host. One scan lists the rows that stay
-- from the front of `order`, and the others from its back. The ranks trade their counts, and then the rows go straight
-- from sender to receiver. Each new view is made in one pass, from the old one and the rows that came.

local private = ...
local kpl = private.kpl
local checks, instances = private.import "mpi/checks", private.import "whole/instances"

local wire = private.mpi
local rank, size = wire.public.rank(), wire.public.size()
local unpack = table.unpack or unpack ---@diagnostic disable-line: deprecated

local NAME = "kpl.mpi.migrate"
local INDICES = { "i", "j", "k", "l", "m", "n", "o", "p" }

local function refuse(...) return (checks.refuse(NAME, ...)) end

local function temporary(move, element, shape)
  local view = kpl.view("kpl.mpi buffer", element, shape, { space = move.space, init = false })
  table.insert(move.temporaries, view)
  return view
end

--- The shape of a view, with another number of rows.
local function shape_with(view, rows) return { rows, select(2, unpack(view:shape())) } end

--- Refuses bad arguments, and gives the words that all the ranks must agree on.
local function check_arguments(views, ranks)
  if private.classify(ranks) ~= "view" or ranks:rank() ~= 1 or not tostring(ranks:type()):find "^u?int%d+$" then
    local is_view = private.classify(ranks) == "view"
    refuse("the ranks must be a view of integers with one dimension, not %s",
      is_view and ("one of %s with %d"):format(tostring(ranks:type()), ranks:rank()) or private.describe(ranks))
  end
  local words = {}
  for n, view in ipairs(views) do
    if view:rank() == 0 or #view ~= #ranks then
      refuse('view "%s" has the shape %s, but there are ranks for %d elements', view:label(),
        checks.spell(view:shape()), #ranks)
    end
    words[n] = tostring(view:type()) .. " " .. checks.spell(shape_with(view, "n"))
  end
  return "migrate of " .. table.concat(words, ", ")
end

--- Sets `order`; `leavers`, the rows that leave, by destination and then by index; and `sent`, how many go to each.
local function sort_rows(move, ranks)
  local space, rows = move.space, #ranks
  local args = { rank = kpl.int64(rank), size = kpl.int64(size), last = kpl.int64(rows - 1) }
  args.ranks = ranks:zero_based()
  table.insert(move.temporaries, args.ranks)
  args.order = temporary(move, rows < 2 ^ 31 and "int32" or "int64", rows)
  local leaving = kpl.parallel_scan("kpl.mpi: find leavers", kpl.range(0, rows, { space = space }), args, [[
    const bool leaves = (int64_t)ranks(i) != rank;
    if (final) order(leaves ? last - acc : i - acc) = i;
    acc += leaves;
  ]], kpl.sum "int64", { total = true })
  move.order, move.staying, move.leavers = args.order, rows - leaving, temporary(move, "int64", leaving)

  args.leavers, args.keys = move.leavers, temporary(move, "int32", leaving)
  kpl.parallel_for("kpl.mpi: list leavers", kpl.range(0, leaving, { space = space }), args, [[
    const int64_t row = order(last - i), to = ranks(row);
    leavers(i) = row;
    keys(i) = to < 0 || to >= size ? size : to;
  ]])
  kpl.algo.sort_by_key(space, args.keys, args.leavers)
  args.ends = temporary(move, "int64", size)
  kpl.parallel_for("kpl.mpi: count leavers", kpl.range(0, size, { space = space }), args,
    "ends(i) = kpl_upper_bound(kpl_slice(keys, KPL_ALL), (int32_t)i);")
  local ends = args.ends:to_table()
  if ends[size] < leaving then
    local row = ranks:bounds(0) + move.leavers[ends[size]]
    refuse('element %d of view "%s" is %s, but the ranks are 0 to %d',
      row, ranks:label(), tostring(ranks[row]), size - 1)
  end
  move.sent = {}
  for peer = 1, size do move.sent[peer] = ends[peer] - (ends[peer - 1] or 0) end
end

local function prepare(move, given, ranks)
  move.views = checks.list_of_views(NAME, given)
  move.words = check_arguments(move.views, ranks)
  local all = { ranks, unpack(move.views) }
  local space, why_not = private.space_for(all)
  move.space = space or refuse("%s", why_not)
  instances.settle(all)
  sort_rows(move, ranks)
end

--- Launches a body over a view. In it, `$` stands for the indices after the first.
local function over_rows(label, move, view, args, body)
  local names = { unpack(INDICES, 1, view:rank()) }
  local others = view:rank() > 1 and ", " .. table.concat(names, ", ", 2) or ""
  kpl.parallel_for(label, kpl.mdrange(view, { space = move.space, names = names }), args, (body:gsub("%$", others)))
end

--- Makes everything that a view's move needs, and fills its outbox.
local function make_cargo(move, view, arriving)
  local begins = { 0 }
  for d = 2, view:rank() do begins[d] = view:bounds(d - 1) end
  local cargo = { old = view:zero_based() }
  table.insert(move.temporaries, cargo.old)
  cargo.outbox = temporary(move, view:type(), shape_with(view, #move.leavers))
  cargo.inbox = temporary(move, view:type(), shape_with(view, arriving))
  local layout = view:layout() == "left" and "left" or "right"
  cargo.result = kpl.view(view:label(), view:type(), shape_with(view, move.staying + arriving),
    { space = checks.place_of(view), layout = layout, begins = begins, init = false })
  cargo.new = cargo.result:zero_based()
  table.insert(move.temporaries, cargo.new)
  over_rows("kpl.mpi: take leavers", move, cargo.outbox, { cargo, move }, "outbox(i$) = old(leavers(i)$);")
  return cargo
end

local function run(move, given, ranks)
  checks.together(NAME, prepare, move, given, ranks)
  local received, before, arriving = wire.trade(move.words, move.sent), 0, 0
  for peer = 0, size - 1 do
    if peer == rank then before = arriving end
    arriving = arriving + received[peer + 1]
  end
  local cargoes, results = {}, {}
  checks.together(NAME, function()
    for n, view in ipairs(move.views) do cargoes[n] = make_cargo(move, view, arriving) end
  end)
  for _, cargo in ipairs(cargoes) do wire.route(cargo.outbox, move.sent, cargo.inbox, received) end
  for n, cargo in ipairs(cargoes) do
    local args = { cargo, order = move.order, before = kpl.int64(before), staying = kpl.int64(move.staying) }
    over_rows("kpl.mpi: join arrivals", move, cargo.new, args, [[
      if (i >= before && i < before + staying) new(i$) = old(order(i - before)$);
      else new(i$) = inbox(i < before ? i : i - staying$);
    ]])
    results[n] = cargo.result
  end
  instances.settle(results)
  return results
end

--- Sends row `i` of each view to rank `ranks(i)`.
---@param views kpl.View|kpl.View[]
---@param ranks kpl.View
---@return kpl.View|kpl.View[] # new views, as `views` were given
return function(views, ranks, ...)
  checks.no_more(NAME, ...)
  local move = { temporaries = {} }
  local results = run(move, views, ranks)
  for _, view in ipairs(move.temporaries) do view:free() end
  return private.classify(views) == "view" and results[1] or results
end

-- Runs on every rank, and goes through each call of kpl.mpi, with the cases of the other files that it is given.
-- One job serves them all, since starting MPI takes longer than any of them.

package.path = "./?/init.lua;" .. package.path

local kpl = require "kpl"
local mpi = require "kpl.mpi"
local support = require "spec.support"
local assert = require "luassert"
local case = require "spec.mpi.case"

local list, raises = support.list, support.raises
local rank, size = mpi.rank(), mpi.size()
local next_rank, previous_rank = (rank + 1) % size, (rank - 1) % size

--- The left fold of term(0), term(1), ... over the ranks.
local function fold(term, join)
  local result = term(0)
  for peer = 1, size - 1 do result = join(result, term(peer)) end
  return result
end

local function add(a, b) return a + b end

case("each rank has its own number", function()
  assert.equal(tonumber(arg[1]), size)
  assert.equal(2 ^ size - 1, mpi.allreduce(2 ^ rank))
end)

case("allreduce folds values from rank 0 up, with any reducer", function()
  local function term(peer) return ({ 1, 1e16, -1e16, 0.1 })[peer + 1] end
  assert.equal(fold(term, add), mpi.allreduce(term(rank)))
  assert.same({ val = -1, loc = size - 1 },
    mpi.allreduce({ val = rank == size - 1 and -1 or 5, loc = rank }, kpl.minloc "double"))
  local digits = kpl.reducer { type = "int32", init = "acc = 0;", join = "acc = acc * 10 + other;" }
  assert.equal(tonumber(("1234"):sub(1, size)), mpi.allreduce(rank + 1, digits))
  assert.same(list(20, function(n) return n * size end),
    mpi.allreduce(list(20, function(n) return n end), kpl.array(kpl.sum "double", 20)))
end)

case("parallel_reduce joins every rank's result from rank 0 up, with any reducer", function()
  local function term(peer) return ({ 1, 1e16, -1e16, 0.1 })[peer + 1] end
  assert.equal(fold(term, add), mpi.parallel_reduce(1, { x = term(rank) }, "acc += x;"))
  local digits = kpl.reducer { type = "int32", init = "acc = 0;", join = "acc = acc * 10 + other;" }
  local exact = kpl.array(kpl.combine { a = kpl.exact_sum "float", b = kpl.array(kpl.exact_sum(), 3) }, 2)
  local parts = kpl.combine { digits = digits, exact = exact, least = kpl.minloc "double" }
  local result = mpi.parallel_reduce("all", kpl.range(rank, rank + 1), { last = size - 1 }, [[
    acc.digits = i + 1;
    acc.least.val = i == 1 ? -1 : 5, acc.least.loc = i;
    for (int k = 0; k < 6; k++) acc.exact[k / 3].b[k % 3] += k;
    acc.exact[1].a += i ? -0x1p99 : 0x1p99 * last, acc.exact[1].a -= 2;
  ]], parts)
  assert.same({
    digits = tonumber(("1234"):sub(1, size)),
    least = size > 1 and { val = -1, loc = 1 } or { val = 5, loc = 0 },
    exact = { { a = 0, b = { 0, size, 2 * size } }, { a = -2 * size, b = { 3 * size, 4 * size, 5 * size } } },
  }, result)
end)

case("parallel_reduce sends its result into views, and takes ranks that have no items", function()
  local into = { top = kpl.view("int", {}), sum = kpl.view("double", {}) }
  assert.is_nil((mpi.parallel_reduce(rank, {}, "acc.sum += 1; acc.top = kpl_max(acc.top, 7);",
    kpl.combine { top = kpl.max "int", sum = kpl.exact_sum() }, { into = into })))
  assert.same({ size > 1 and 7 or -2 ^ 31, size * (size - 1) / 2 }, { into.top:get(), into.sum:get() })
end)

case("parallel_reduce raises on every rank if it fails on one", function()
  local is_culprit = rank == size - 1
  local function fails(fn, words) raises(fn, words, is_culprit and "cases.lua" or "rank " .. size - 1 .. " failed") end
  local body = 'if (bad) kpl_abort("no good"); acc += 1;'
  fails(function() mpi.parallel_reduce(1, { bad = is_culprit }, body) end, "no good")
  fails(function() mpi.parallel_reduce(1, { bad = false }, is_culprit and 7 or body) end, "the body")
  local into = kpl.view(is_culprit and "int" or "double", {})
  fails(function() mpi.parallel_reduce(1, { bad = false }, body, { into = into }) end, "cannot go into view")
  if size > 1 then
    raises(function() mpi.parallel_reduce(1, { bad = false }, body, is_culprit and kpl.exact_sum() or nil) end,
      "exact_sum(double)")
  end
  raises(function() mpi.allreduce(1, kpl.exact_sum()) end, "use mpi.parallel_reduce")
  assert.equal(size, mpi.parallel_reduce(1, { bad = false }, body))
end)

case("allreduce works in place on views, strided ones too", function()
  for _, n in ipairs { 0, 3, 1001 } do
    local function term(peer, i) return 1 / (1 + i + 7 * peer) end
    local whole = kpl.view("double", 2 * n)
    local evens = whole:sub { 0, 2 * n, 2 }
    kpl.deep_copy(whole, -1)
    if n > 0 then kpl.deep_copy(evens, kpl.from_table("double", list(n, function(i) return term(rank, i) end))) end
    mpi.allreduce(evens)
    assert.same(list(2 * n, function(i)
      return i % 2 == 1 and -1 or fold(function(peer) return term(peer, i / 2) end, add)
    end), whole:to_table())
  end
  local n = 600001 -- more than one block
  local long = kpl.view("double", n)
  for _, i in ipairs { 0, 524287, 524288, n - 1 } do long[i] = i + rank end
  mpi.allreduce(long)
  for _, i in ipairs { 0, 524287, 524288, n - 1 } do assert.equal(i * size + size * (size - 1) / 2, long[i]) end
end)

case("allreduce takes complex numbers, halves, fields and views that run backwards", function()
  local ranks = size * (size - 1) / 2
  assert.same({ re = size, im = ranks }, mpi.allreduce(kpl.complex(1, rank)))
  local z = kpl.from_table("complex128", { { re = 1, im = rank }, 2 })
  mpi.allreduce(z:sub { 1, -1, -1 })
  mpi.allreduce(z:field "im")
  assert.same({ { re = size, im = size * ranks }, { re = 2 * size, im = 0 } }, z:to_table())
  assert.equal(ranks / 4, mpi.allreduce(kpl.half(rank / 4)))
end)

case("broadcast copies the root's view, whatever the layouts", function()
  local rows = { { 1, 2, 3 }, { 4, 5, 6 } }
  local view = kpl.view("double", { 2, 3 }, { layout = rank % 2 == 0 and "left" or "right" })
  if rank == size - 1 then kpl.deep_copy(view, kpl.from_table("double", rows)) end
  mpi.broadcast(view, size - 1)
  assert.view_equal(rows, view)
end)

case("gather joins unequal views along the first dimension", function()
  local expected = {}
  for peer = 0, size - 1 do
    for _ = 0, peer do expected[#expected + 1] = { peer, -peer } end
  end
  local all = mpi.gather(kpl.from_table("double", list(rank + 1, function() return { rank, -rank } end)), size - 1)
  assert.same(rank == size - 1 and expected or nil, all and all:to_table())
  all = mpi.gather(kpl.from_table("double", rank))
  assert.same(rank == 0 and list(size, function(peer) return peer end) or nil, all and all:to_table())
end)

case("a ring of large sends does not deadlock, and tags pick messages", function()
  local out, into = kpl.view("double", 1e5), kpl.view("double", 1e5)
  for tag = 1, 3 do
    out[99999] = 10 * rank + tag
    mpi.send(out, next_rank, tag % 2)
  end
  mpi.barrier()
  for _, tag in ipairs { 2, 1, 3 } do
    mpi.recv(into, previous_rank, tag % 2)
    assert.equal(10 * previous_rank + tag, into[99999])
  end
end)

case("a message of the wrong size or type is refused, and changes nothing", function()
  local inbox = kpl.from_table("inbox", "double", { 7, 7 })
  mpi.send(kpl.view("double", 3), next_rank)
  mpi.send(kpl.view("int64", 2), next_rank)
  mpi.send(kpl.from_table("double", { 1, 2 }), next_rank)
  raises(function() mpi.recv(inbox, previous_rank) end, "cases.lua", "inbox", "3 double", "2 double")
  raises(function() mpi.recv(inbox, previous_rank) end, "2 int64", "2 double")
  assert.view_equal({ 7, 7 }, inbox)
  mpi.recv(inbox, previous_rank)
  assert.view_equal({ 1, 2 }, inbox)
end)

case("collectives that differ between ranks fail on all of them", function()
  if size == 1 then return end
  raises(function() mpi.broadcast(kpl.view("double", rank == 1 and 4 or 5)) end, "5 double", "rank 1", "4 double")
  raises(function() mpi.gather(kpl.view(rank == 0 and "float" or "int32", 1)) end, "float", "int32")
  raises(rank == 0 and mpi.barrier or function() mpi.allreduce(1) end, "barrier", "allreduce")
end)

--- Checks every cell of every block, halos included, against the number of the cell that it stands for.
local function check_grid(shape, halo, periodic)
  local grid = mpi.grid(shape, { halo = halo, periodic = periodic })
  local view = grid:view("double")
  local function cells(d, number, lo, hi, expected)
    if d > #shape then return expected(number) end
    return list(hi[d] - lo[d], function(offset)
      local at = lo[d] + offset
      local wraps = periodic[d] or at >= 0 and at < shape[d]
      return cells(d + 1, number and wraps and number * 100 + at % shape[d], lo, hi, expected)
    end)
  end
  local function numbered(lo, hi) return cells(1, 1, lo, hi, function(number) return number or 0 end) end
  local lo, hi, first, last, picks, zeros = {}, {}, {}, {}, {}, {}
  for d = 1, #shape do
    lo[d], hi[d] = view:bounds(d - 1)
    first[d], last[d], zeros[d] = lo[d] + halo, hi[d] - halo, 0
    picks[d] = { first[d], last[d] }
  end
  kpl.deep_copy(view:sub(support.unpack(picks)), kpl.from_table("double", numbered(first, last)))
  grid:exchange(view)
  assert.same(numbered(lo, hi), view:to_table())
  local all = grid:gather(view)
  assert.same(rank == 0 and numbered(zeros, shape) or nil, all and all:to_table())
end

case("exchange fills halos and corners, and gather rebuilds the field", function()
  check_grid({ 11 }, 2, { true })
  check_grid({ 7, 7 }, 1, { false, false })
  check_grid({ 7, 8 }, 2, { true, true })
  check_grid({ 3, 9 }, 1, { true, false })
  check_grid({ 5, 4, 5 }, 1, { false, true, true })
  check_grid({ 2, 5 }, 0, { false, true })
end)

case("mistakes are refused", function()
  local view, grid = kpl.view("stray", "double", 3), mpi.grid { 8, 8 }
  raises(function() mpi.send(view, size) end, "kpl.mpi.send", "the ranks are 0 to " .. size - 1)
  raises(function() mpi.send(view, 0, -1) end, "tag")
  raises(function() mpi.send(3, 0) end, "must be a view")
  raises(function() mpi.recv(view, rank) end, "sent itself no message")
  raises(function() mpi.broadcast(view, 0.5) end, "the root")
  raises(function() mpi.gather(view, size) end, "cases.lua", "the root")
  raises(function() mpi.allreduce(view, kpl.max "int32") end, "stray", "max(int32)")
  raises(function() mpi.allreduce "1" end, "the value")
  raises(function() mpi.grid { size - 1 } end, "more ranks", "than cells")
  raises(function() mpi.gather(view, 0, 1) end, "kpl.mpi.gather", "too many arguments")
  raises(function() mpi.grid({ 8 }, nil, true) end, "kpl.mpi.grid", "too many arguments")
  raises(function() mpi.grid { 8 }:view("u", "double", { layout = "left" }) end, "grid:view", "too many arguments")
  raises(function() mpi.grid({ 8 }, { hallo = 1 }) end, "hallo")
  raises(function() mpi.grid({ 8, 8 }, { periodic = { true } }) end, "list of 2 booleans")
  raises(function() mpi.grid({ 8 }, { halo = 9, periodic = { true } }) end, "wider")
  raises(function() grid:exchange(view) end, "stray", "bounds")
  raises(function() grid.range() end, "colon")
  if size > 1 then raises(function() mpi.grid({ 8 }, { halo = 5 }) end, "too few cells") end
  local field = grid:view "double"
  raises(function() kpl.graph(mpi.barrier) end, "MPI", "recorded")
  raises(function() kpl.graph(function() grid:exchange(field) end) end, "MPI", "recorded")
end)

for n = 2, #arg do dofile(arg[n]) end

case("MPI outlives kpl.finalize()", function()
  kpl.finalize()
  local view = kpl.from_table("double", { 1, 2, 3 }):sub { 0, 3, 2 }
  mpi.allreduce(view)
  assert.view_equal({ size, 3 * size }, view)
end)

-- CI: hip

local kpl = require "kpl"
local support = require "spec.support"
local list, raises = support.list, support.raises
local AUTO = kpl.AUTO

local function name(shape) return ("%s x %d"):format(shape[1] == AUTO and "AUTO" or shape[1], shape[2]) end
local function policy(league, shape) return kpl.team(league, shape[1], { vector_length = shape[2] }) end

local shapes = {
  { 1, 1 }, { 5, 1 }, { 32, 1 }, { 33, 1 }, { 64, 1 }, { 1024, 1 }, { AUTO, 1 },
  { 5, 4 }, { 3, 32 }, { 7, 3 }, { 2, 64 }, { AUTO, 8 },
}

describe("a team's collectives give every member what plain Lua gives", function()
  local body = [[
    int mine = x(league_rank, team_rank), n = 0;
    double got[13];
    got[n++] = kpl_team_sum(mine);
    got[n++] = kpl_team_sum(mine * 0.5);
    got[n++] = kpl_team_prod(team_rank % 100 == 1 ? 3.0f : 1.0f);
    got[n++] = kpl_team_min((int8_t)mine);
    got[n++] = kpl_team_max((int64_t)mine * 4294967296);
    got[n++] = kpl_team_all(mine > -99);
    got[n++] = kpl_team_any(mine > 95);
    got[n++] = kpl_team_scan(mine);
    got[n++] = kpl_team_broadcast(mine + 0.25, league_rank % team_size);
    got[n++] = kpl_team_broadcast(mine, team_size - 1);
    got[n] = 0;
    for (int round = 0; round < 3; round++) got[n] += kpl_team_max(mine * (round - 1));
    got[++n] = league_size;
    got[++n] = team_size;
    KPL_MEMBER_SINGLE {
      for (n = 0; n < 13; n++) out(league_rank, team_rank, n) += got[n];
    }
  ]]

  local function plain(items, size, team, league)
    local sum, prod, least, most, before = 0, 1, math.huge, -math.huge, {}
    for rank = 0, size - 1 do
      local item = items[rank + 1]
      before[rank], sum, prod = sum, sum + item, prod * (rank % 100 == 1 and 3 or 1)
      least, most = math.min(least, item), math.max(most, item)
    end
    return list(size, function(rank)
      return {
        sum, sum / 2, prod, least, most * 2 ^ 32, least > -99 and 1 or 0, most > 95 and 1 or 0, before[rank],
        items[team % size + 1] + 0.25, items[size], most - least, league, size,
      }
    end)
  end

  for seed, shape in ipairs(shapes) do
    it("in teams of " .. name(shape), function()
      local league, random = 5, support.random(seed)
      local items = list(league, function() return random:integers(1024, -100, 100) end)
      local out = kpl.view("double", { league, 1024, 13 })
      kpl.parallel_for(policy(league, shape), { x = kpl.from_table("int", items), out = out }, body)
      local size = shape[1] == AUTO and out:get(0, 0, 12) or shape[1]
      local expected = list(league, function(team) return plain(items[team + 1], size, team, league) end)
      assert.view_equal(expected, out:sub(kpl.ALL, { 0, size }, kpl.ALL))
    end)
  end
end)

describe("team loops, singles, scratch and a reduction work together", function()
  -- Each team copies its matrix into scratch, turns it twice, and sums up the rows.
  local body = [[
    int64_t rows = kpl_extent(x, 1), columns = kpl_extent(x, 2);
    KPL_TEAM_FOR(r, 0, rows) {
      KPL_VECTOR_FOR(c, 0, columns) { near(r, c) = x(league_rank, r, c); }
    }
    for (int turn = 0; turn < 2; turn++) {
      kpl_team_barrier();
      KPL_TEAM_FOR(r, 0, rows) {
        KPL_VECTOR_FOR(c, 0, columns) { far(r, c) = near((r + 1) % rows, columns - 1 - c); }
      }
      kpl_team_barrier();
      KPL_TEAM_FOR(r, -3, rows - 3) {
        KPL_VECTOR_FOR(c, 5, columns + 5) { near(r + 3, c - 5) = far(r + 3, c - 5) + 1; }
      }
    }
    kpl_team_barrier();
    KPL_TEAM_FOR(r, 0, rows) {
      int sum = 0, least = INT_MAX, most = INT_MIN;
      KPL_VECTOR_FOR(c, 0, columns) {
        sum += near(r, c);
        least = kpl_min(least, near(r, c));
        most = kpl_max(most, near(r, c));
      }
      sum = kpl_vector_sum(sum);
      least = kpl_vector_min(least);
      most = kpl_vector_max(most);
      KPL_MEMBER_SINGLE {
        out(league_rank, r, 0) += sum;
        out(league_rank, r, 1) += least;
        out(league_rank, r, 2) += most;
      }
      acc.sum += sum;
    }
    KPL_TEAM_FOR(never, 4, 4) { acc.sum = -1e9; }
    if (rows > 0) KPL_SINGLE { acc.teams++, once(league_rank)++; }
    else acc.sum = -1e9;
    acc.members += 1;
    acc.size = team_size;
  ]]
  local counts = kpl.combine { sum = kpl.sum(), teams = kpl.sum "int", members = kpl.sum "int", size = kpl.max "int" }

  for _, shape in ipairs { { 33, 1 }, { 5, 4 }, { 7, 3 }, { 2, 64 }, { 32, 32 }, { AUTO, 1 }, { AUTO, 8 } } do
    it("in teams of " .. name(shape), function()
      for _, case in ipairs { { 1, 1, 1 }, { 3, 37, 70 }, { support.size(300, 9), 4, 3 } } do
        local league, rows, columns = support.unpack(case)
        local random, total = support.random(rows), 0
        local items = list(league, function()
          return list(rows, function() return random:integers(columns, -99, 99) end)
        end)
        local expected = list(league, function(team)
          return list(rows, function(r)
            local row, sum = items[team + 1][(r + 2) % rows + 1], 2 * columns
            for _, item in ipairs(row) do sum = sum + item end
            total = total + sum
            return { sum, math.min(support.unpack(row)) + 2, math.max(support.unpack(row)) + 2 }
          end)
        end)
        local args = {
          x = kpl.from_table("int", items), out = kpl.view("int", { league, rows, 3 }), once = kpl.view("int", league),
          near = kpl.scratch("int", { rows, columns }), far = kpl.scratch("double", { rows, columns }, 1),
        }
        local got = kpl.parallel_reduce(policy(league, shape), args, body, counts)
        local size = shape[1] == AUTO and got.size or shape[1]
        assert.same({ sum = total, teams = league, members = league * size, size = size }, got)
        assert.view_equal(expected, args.out)
        assert.view_equal(1, args.once)
      end
    end)
  end
end)

describe("a team", function()
  it("has megabytes of scratch at level 1, and tens of kilobytes at level 0, to itself", function()
    local n = support.size(1e6, 2e4)
    local args = { odd = kpl.scratch("int8", 3), near = kpl.scratch("double", 7000), far = kpl.scratch("int", n, 1) }
    assert.equal(0, kpl.parallel_reduce(kpl.team(9, 64), args, [[
      KPL_TEAM_FOR(j, 0, kpl_size(far)) { far(j) = j + league_rank; }
      KPL_TEAM_FOR(j, 0, kpl_size(near)) { near(j) = j - league_rank; }
      KPL_TEAM_FOR(j, 0, kpl_size(odd)) { odd(j) = 7; }
      kpl_team_barrier();
      KPL_TEAM_FOR(j, 1, kpl_size(far)) { acc += far(j - 1) != j - 1 + league_rank; }
      KPL_TEAM_FOR(j, 1, kpl_size(near)) { acc += near(j - 1) != j - 1 - league_rank; }
      acc += odd(team_rank % 3) != 7;
    ]]))
  end)

  it("reduces into wide accumulators, lets members return early, and may have an empty league", function()
    for _, league in ipairs { 0, 1, support.size(1000, 50) } do
      local body = "if (team_rank == 2) return; acc[team_rank * 50] += league_rank + 1;"
      local got = kpl.parallel_reduce(kpl.team(league, 4), {}, body, kpl.array(kpl.sum "int64", 200))
      local triangle = league * (league + 1) / 2
      assert.same(list(200, function(b) return b % 50 == 0 and b ~= 100 and triangle or 0 end), got)
    end
  end)

  it("gives each member a random stream that its lanes share", function()
    local drawn = kpl.view("double", { 3, 5, 4 })
    kpl.parallel_for(policy(3, { 5, 4 }), { drawn = drawn, rng = kpl.random_pool(1) }, [[
      double u = kpl_rand_double(rng);
      KPL_VECTOR_FOR(k, 0, 4) { drawn(league_rank, team_rank, k) = u; }
    ]])
    local seen = {}
    for _, lanes in ipairs(drawn:reshape { 15, 4 }:to_table()) do
      assert.same({ lanes[1], lanes[1], lanes[1], lanes[1] }, lanes)
      assert.is_nil(seen[lanes[1]])
      seen[lanes[1]] = true
    end
  end)

  it("is refused, with the limit, if the space cannot give its size or its scratch", function()
    local function launch(team, args)
      return function() kpl.parallel_for(team(), args or {}, args and next(args) .. "(0) = 0;" or "") end
    end
    raises(launch(function() return kpl.team(1, 1025) end), "1025", "1024")
    raises(launch(function() return policy(1, { 64, 32 }) end), "1024")
    raises(launch(function() return kpl.team(1, 0) end))
    raises(launch(function() return kpl.team(-1) end), "-1")
    raises(launch(function() return kpl.team(1) end, { vast = kpl.scratch("double", 2 ^ 30) }), "vast", "limit")
    raises(launch(function() return kpl.team(1) end, { vast = kpl.scratch("double", 2 ^ 50, 1) }), "scratch")
    raises(launch(function() return 4 end, { alone = kpl.scratch("int", 1) }), "alone", "team")
    raises(function() kpl.parallel_for(kpl.team(1), { s = kpl.scratch("int", 1, 2) }, "") end, "level")
  end)

  it("on a CPU raises an error, and does not hang, at a barrier that only some members reach", function()
    if kpl.space():is_gpu() then return pending "a GPU cannot tell" end
    local function run(way)
      return kpl.parallel_reduce("uneven", kpl.team(20, 4), { way = way }, [[
        if (league_rank == 13 && way == 1 && team_rank == 3) return;
        if (league_rank == 13 && way == 2 && team_rank == 0) kpl_team_barrier();
        else acc += kpl_team_sum(1);
      ]])
    end
    raises(function() run(1) end, "uneven", "barrier")
    raises(function() run(2) end, "uneven", "barrier")
    assert.equal(20 * 4 * 4, run(0))
  end)
end)

describe("spans and refs", function()
  it("carry rows, columns and whole views into helpers", function()
    local helpers = kpl.library [[
      double digits(kpl_span_double span) {
        double number = 0;
        for (int64_t j = 0; j < kpl_len(span); j++) number = 10 * number + kpl_at(span, j);
        return number;
      }
      double diagonal(kpl_ref2_double m, int64_t i) { return kpl_at(m, i - 1, i + 10); }
    ]]
    for _, layout in ipairs { "right", "left" } do
      local m = kpl.from_table("double", { { 1, 2, 3 }, { 4, 5, 6 } }, { begins = { -1, 10 }, layout = layout })
      local out = kpl.view("double", { 2, 4 })
      kpl.parallel_for(2, { m = m, out = out }, [[
        auto row = kpl_slice(m, i - 1, KPL_ALL);
        auto result = kpl_slice(out, i, KPL_ALL);
        kpl_at(result, 0) = digits(row);
        kpl_at(result, 1) = digits(kpl_slice(m, KPL_ALL, i + 11));
        kpl_at(result, 2) = digits(kpl_subspan(row, 1, 3));
        kpl_at(kpl_ref(out), i, 3) = diagonal(kpl_ref(m), i);
      ]], { use = { helpers } })
      assert.view_equal({ { 123, 25, 23, 1 }, { 456, 36, 56, 5 } }, out)
    end
  end)
end)

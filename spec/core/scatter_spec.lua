-- CI: hip sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local list, raises = support.list, support.raises

local random = support.random(5)

describe("a scatter holds the sums that plain Lua gives", function()
  local body = [[
    s(cell(i)) += term(i);
    if (i % 3 == 0) (s(cell(i) / 2)) -= 2;
    for (int k = 0; k < 2; k++) k ? s(0)++ : --s(kpl_size(s) - 1);
  ]]
  -- Few cells get private copies, and many get atomics.
  for _, type in ipairs { "int32", "int64", "double" } do
    for _, size in ipairs { { cells = 7, items = 6000 }, { cells = 100000, items = 200 } } do
      it(("for %d items in %d cells of %s"):format(size.items, size.cells, type), function()
        local cells, terms = random:integers(size.items, 0, size.cells - 1), random:integers(size.items, -9999, 9999)
        local expected, scale = list(size.cells, function() return 5 end), type == "int64" and 2 ^ 20 or 1
        for i, cell in ipairs(cells) do
          terms[i] = terms[i] * scale
          expected[cell + 1] = expected[cell + 1] + 2 * terms[i]
          if i % 3 == 1 then expected[math.floor(cell / 2) + 1] = expected[math.floor(cell / 2) + 1] - 4 end
        end
        expected[1], expected[size.cells] = expected[1] + 2 * size.items, expected[size.cells] - 2 * size.items
        local sums = kpl.view(type, size.cells)
        kpl.deep_copy(sums, 5)
        local args = { s = kpl.scatter(sums), cell = kpl.from_table("int", cells), term = kpl.from_table(type, terms) }
        kpl.parallel_for(size.items, args, body)
        kpl.graph(function() kpl.parallel_for(size.items, args, body) end):launch()
        assert.view_equal(expected, sums)
      end)
    end
  end

  it("for the interior of a view with a halo, and for two scatters over one view", function()
    local grid, other = kpl.offset_view("int", { { -1, 4 }, { -1, 5 } }), kpl.view("float", {})
    local inner = grid:sub({ 0, 4 }, { 0, 5 })
    local over = kpl.mdrange({ 0, 0 }, { 100, 100 })
    kpl.parallel_for(over, { s = kpl.scatter(inner), t = kpl.scatter(other) }, "s(i % 4, j % 5) += 1; t() += 0.5;")
    kpl.parallel_for(over, { a = kpl.scatter(grid), b = kpl.scatter(inner) }, "a(i % 4, j % 5)++; b(i % 4, j % 5)++;")
    assert.view_equal(1500, inner)
    assert.equal(30000, kpl.parallel_reduce(kpl.mdrange(grid), { g = grid }, "acc += g(i, j);"))
    assert.equal(5000, other:get())
  end)

  it("for complex numbers, halves and bytes", function()
    local z, h, b = kpl.view("complex64", 2), kpl.view("half", 3), kpl.view("uint8", 3)
    kpl.parallel_for(1500, { z = kpl.scatter(z), h = kpl.scatter(h), b = kpl.scatter(b) }, [[
      z(i % 2) += kpl_complex(1, 2) * kpl_complex(0, 1);
      z(0) -= 1;
      h(i % 3) += 2;
      b(i % 3)++;
    ]])
    assert.same({ { re = -3000, im = 750 }, { re = -1500, im = 750 } }, z:to_table())
    assert.view_equal(1000, h)
    assert.view_equal(500 % 256, b)
  end)

  it("in teams that meet, and beside a reduction", function()
    local counts = kpl.view("int", 4)
    assert.equal(400, kpl.parallel_reduce(kpl.team(100, 4), { s = kpl.scatter(counts) }, [[
      s(team_rank) += kpl_team_sum(team_rank);
      acc += 1;
    ]]))
    assert.view_equal(600, counts)
  end)
end)

describe("a scatter's mistakes name their cause", function()
  local sums = kpl.view("sums", "int", 4)
  local function launch(body, options)
    return function() kpl.parallel_for(5000, { s = kpl.scatter(sums), y = kpl.view("int", 1) }, body, options) end
  end

  it("when it is read or assigned", function()
    local bodies = { "y(0) = s(0);", "s(0) = 1;", "s(0) *= 2;", "y(0) = s(0) += 1;", "kpl_fill(s, 1);", "&s(0);" }
    for _, body in ipairs(bodies) do raises(launch(body), "'s' is a scatter, which cannot be read or assigned") end
    raises(launch "#if __has_builtin(__builtin_trap) || 1\n s(0) += 1;\n#endif", "only in code that kpl reads")
    raises(function() kpl.scatter(kpl.view("bool", 1)) end, "must be of numbers")
  end)

  it("when an index is bad, and leave nothing over for the next launch", function()
    raises(launch("s(i == 4321 ? 4 : 0) += 1;", { checked = true }), "index (4) is out of bounds for view 'sums'")
    kpl.deep_copy(sums, 0)
    launch("s(i % 4) += 1;", { checked = true })()
    assert.view_equal(1250, sums)
  end)
end)

describe("an array reducer", function()
  it("counts as a scatter does", function()
    local counts = kpl.view("int32", 100)
    kpl.parallel_for(30000, { s = kpl.scatter(counts) }, "s(i * i % 100) += 1;")
    local bins = kpl.array(kpl.sum "int32", 100)
    assert.same(counts:to_table(), kpl.parallel_reduce(30000, {}, "acc[i * i % 100] += 1;", bins))
  end)
end)

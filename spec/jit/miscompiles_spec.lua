-- Code that gcc's optimiser gets wrong unless backends/host/miscompiles.c steps in.
local kpl = require "kpl"

describe("an optimised kernel", function()
  local function run(body, value)
    local x, o = kpl.view("double", 64), kpl.view("double", 64)
    kpl.deep_copy(x, value)
    kpl.parallel_for(4, { x = x, o = o }, body)
    return o:get(0), o:get(1)
  end

  for _, width in ipairs { 2, 4, 8 } do
    it(("rounds %d neighbouring doubles to float"):format(width), function()
      local lines = { "if (i) return;" }
      for k = 0, width - 1 do lines[#lines + 1] = ("o(%d) = (float)x(%d);"):format(k, k) end
      assert.same({ 1, 1 }, { run(table.concat(lines, "\n"), 1 + 2 ^ -40) })
    end)
  end

  it("rounds a pair that passes through float variables", function()
    local body = "if (i) return; float a = x(0), b = x(1); o(0) = a * x(2); o(1) = b * x(3);"
    assert.same({ 1 + 2 ^ -40, 1 + 2 ^ -40 }, { run(body, 1 + 2 ^ -40) })
  end)

  it("rounds pairs in a loop", function()
    local body = "o(16 * i) = (float)x(16 * i); o(16 * i + 1) = (float)x(16 * i + 1);"
    assert.same({ 1, 1 }, { run(body, 1 + 2 ^ -40) })
  end)

  it("does not fuse a complex product that is written out", function()
    local body = [[
      double a = x(2 * i), b = x(2 * i + 1), c = x(32 + 2 * i), d = x(33 + 2 * i);
      o(2 * i) = a * c - b * d;
      o(2 * i + 1) = a * d + b * c;
    ]]
    assert.equal(0, (run(body, 1 + 2 ^ -30)))
  end)

  it("gives no sign to a zero that has been an integer", function()
    assert.equal(math.huge, 1 / run("o(i) = (int)x(i);", -0.5))
    assert.equal(-math.huge, 1 / run("o(i) = trunc(x(i));", -0.5))
  end)
end)

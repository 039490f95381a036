-- CI: cuda sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local raises = support.raises

describe("the stated limits", function()
  it("allow 128 arguments, and no more", function()
    local args, terms = {}, {}
    for n = 1, 128 do
      args["a" .. n] = n % 2 == 0 and n or kpl.from_table("double", { n })
      terms[n] = "a" .. n .. (n % 2 == 0 and "" or "(i)")
    end
    local body = ("acc += %s;"):format(table.concat(terms, " + "))
    assert.equal(128 * 129 / 2, kpl.parallel_reduce(1, args, body))
    args.extra = 0
    raises(function() kpl.parallel_reduce(1, args, body .. "acc += extra;") end, "128")
  end)

  it("allow a struct of 16 KiB, and no more", function()
    local v = kpl.view(kpl.struct("page", "double cells[2048];"), 2)
    kpl.parallel_for(2048, { v = v }, "v(1).cells[i] = i;")
    assert.same({ 0, 2047 }, { v[0].cells[2048], v[1].cells[2048] })
    raises(function() kpl.struct("page", "double cells[2048]; bool more;") end, "page", "16")
    raises(function() kpl.struct("page", "double cells[4294967296][4294967296];") end, "page")
  end)

  it("allow a name of 63 characters, and no more", function()
    local name = ("n"):rep(63)
    assert.equal(5, kpl.parallel_reduce(1, { [name] = 5 }, "acc += " .. name .. ";"))
    raises(function() kpl.parallel_for(1, { [name .. "n"] = 5 }, "") end, "63")
  end)

  it("refuse a body or a library of more than 16 MiB before any compiler sees it", function()
    local source = (" "):rep(16 * 2 ^ 20 + 1)
    assert.does_not.emit({ "begin_compile" }, function()
      raises(function() kpl.parallel_for(1, {}, source) end, "16")
      raises(function() kpl.library(source) end, "16")
    end)
  end)

  it("refuse an accumulator that no machine could hold", function()
    raises(function() kpl.parallel_reduce(1, {}, "", kpl.array(kpl.sum(), 2 ^ 40)) end)
    raises(function() kpl.array(kpl.array(kpl.sum(), 2 ^ 40), 2 ^ 40) end)
  end)

  it("put no limit on a label, which never reaches the source", function()
    local label = ('"*/ \\ %s %n\n'):rep(1000)
    assert.equal(label, kpl.view(label, "int", 1):label())
    assert.equal(2, kpl.parallel_reduce(label, 2, {}, "acc += 1;"))
  end)
end)

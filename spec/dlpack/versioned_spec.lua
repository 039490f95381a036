-- DLPack's versioned tensors, and the read-only views that they can give.
-- CI: sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local raises = support.raises

local versioned = { version = 1 }

-- The words of a DLManagedTensorVersioned, as DLPack 1.0 lays it out.
local VERSION, FLAGS, RANK_AND_TYPE = 0, 3, 6
local function words_of(tensor) return kpl.wrap(tensor, "uint64", 10, { space = "host" }) end

local function read_only_copy_of(list)
  local tensor = kpl.from_table("double", list):to_dlpack(versioned)
  words_of(tensor)[FLAGS] = 1
  return kpl.from_dlpack(tensor, versioned)
end

describe("a versioned tensor", function()
  it("says that it is of version 1.0 and writable, and gives back the same memory", function()
    local v = kpl.from_table("int16", { { 1, 2 }, { 3, 4 } })
    local tensor = v:to_dlpack(versioned)
    local words = words_of(tensor)
    assert.same({ 1, 0 }, { words[VERSION], words[FLAGS] })
    assert.equal(2 + 16 * 2 ^ 40 + 2 ^ 48, words[RANK_AND_TYPE])
    assert.is_true(kpl.from_dlpack(tensor, versioned) == v)
  end)

  it("of another major version is refused, and stays the caller's", function()
    local v = kpl.from_table("int", { 5 })
    local tensor = v:to_dlpack(versioned)
    words_of(tensor)[VERSION] = 2
    raises(function() kpl.from_dlpack(tensor, versioned) end, "DLPack 2.0")
    words_of(tensor)[VERSION] = 1 + 3 * 2 ^ 32
    assert.equal(5, kpl.from_dlpack(tensor, versioned)[0])
    raises(function() v:to_dlpack { version = 2 } end, "option version must be 1")
  end)
end)

describe("a view of a read-only tensor", function()
  it("can be read, and copied to a view that can be written", function()
    local v = read_only_copy_of { 3, 1, 2 }
    assert.equal(6, kpl.parallel_reduce(3, { v = v }, "acc += v(i);"))
    local copy = kpl.resize(v:sub { 0, 3, 2 }, 2)
    copy[0] = 7
    assert.same({ { 3, 1, 2 }, { 7, 2 } }, { v:to_table(), copy:to_table() })
  end)

  it("refuses writes, to its parts too", function()
    local whole = read_only_copy_of { 3, 1, 2 }
    for _, v in ipairs { whole, whole:sub { 0, 2 }, whole:reshape(3), whole:transpose(), kpl.offset_view(whole, 0) } do
      raises(function() v[0] = 9 end, "read-only")
      raises(function() kpl.deep_copy(v, 9) end, "read-only")
      raises(function() kpl.fill_random(v, kpl.random_pool(1)) end, "read-only")
      raises(function() kpl.algo.sort(v) end, "read-only")
      raises(function() kpl.deep_copy(v, v + 1) end, "read-only")
      raises(function() kpl.parallel_for(2, { v = v }, "v(i) = 9;") end, "read-only")
    end
    assert.view_equal({ 3, 1, 2 }, whole)
  end)

  it("is lent on with its flag, and not as a tensor that has none", function()
    local v = read_only_copy_of { 1 }
    local tensor = v:to_dlpack(versioned)
    assert.equal(1, words_of(tensor)[FLAGS])
    kpl.from_dlpack(tensor, versioned):free()
    raises(function() v:to_dlpack() end, "read-only", "version = 1")
  end)
end)

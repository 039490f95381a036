-- kpl.io.save_png. The pictures are read back by a decoder of the spec's own.
-- CI: sanitizers

local kpl = require "kpl"
local support = require "spec.support"
local files, shell = support.files, support.shell

-- Prints rows of {r, g, b, a}, for a picture with a palette and no filters.
local DECODER = [[
import struct, sys, zlib
data, chunks, at = open(sys.argv[1], "rb").read(), {}, 8
assert data[:8] == b"\x89PNG\r\n\x1a\n"
while at < len(data):
    size, kind = struct.unpack_from(">I4s", data, at)
    assert zlib.crc32(data[at + 4 : at + 8 + size]).to_bytes(4, "big") == data[at + 8 + size : at + 12 + size]
    chunks[kind] = chunks.get(kind, b"") + data[at + 8 : at + 8 + size]
    at += size + 12
width, height, depth, colour = struct.unpack_from(">IIBB", chunks[b"IHDR"])
pixels, alpha = zlib.decompress(chunks[b"IDAT"]), chunks[b"tRNS"] + 256 * b"\xff"
assert (depth, colour, len(pixels)) == (8, 3, height * (width + 1)) and not any(pixels[:: width + 1])
rows = [ pixels[y * (width + 1) + 1 :][:width] for y in range(height) ]
colours = [ [ [*chunks[b"PLTE"][3 * p :][:3], alpha[p] ] for p in row ] for row in rows ]
print("return", str(colours).replace("[", "{").replace("]", "}"))
]]

local function picture(view, options)
  local python = shell.python() or pending "no Python to decode with"
  local path = files.temporary() .. "/picture.png"
  kpl.io.save_png(path, view, options)
  return assert(load(shell.output(shell.run { python, "-c", DECODER, path })))()
end

--- CIE L*, from 0 to 100.
local function lightness(pixel)
  local y = 0
  for channel, weight in ipairs { 0.2126, 0.7152, 0.0722 } do
    local c = pixel[channel] / 255
    y = y + weight * (c <= 0.04045 and c / 12.92 or ((c + 0.055) / 1.055) ^ 2.4)
  end
  return y > 0.008856 and 116 * y ^ (1 / 3) - 16 or 903.3 * y
end

describe("a heat map", function()
  it("grows lighter evenly with the value", function()
    local row = picture(kpl.from_table("int", { support.list(17, function(n) return n - 5 end) }))[1]
    local step = (lightness(row[17]) - lightness(row[1])) / 16
    assert.is_true(step > 5)
    for n = 2, 17 do assert.near(step, lightness(row[n]) - lightness(row[n - 1]), 0.35 * step) end
  end)

  it("has a row for each first index, clamps to its limits, and leaves NaN clear", function()
    local scale = picture(kpl.from_table("double", { { 0, 0.5, 1 } }))[1]
    local low, middle, high, clear = scale[1], scale[2], scale[3], { 0, 0, 0, 0 }
    local view = kpl.from_table("float", { { 10, 15, 20 }, { -math.huge, 0 / 0, math.huge } }, { begins = { -1, 4 } })
    assert.same({ { low, middle, high }, { low, clear, high } }, picture(view))
    assert.same({ { low, low }, { low, clear }, { middle, high } }, picture(view:transpose(), { min = 15, max = 25 }))
    assert.same({ { low, low } }, picture(kpl.from_table("double", { { 3, 3 } })))
  end)

  it("draws each element as a square, with a scale", function()
    local view = kpl.from_table("double", { { 0, 1 } })
    local low, high = support.unpack(picture(view)[1])
    assert.same({ { low, low, high, high }, { low, low, high, high } }, picture(view, { scale = 2 }))
  end)

  it("refuses what is no picture, and leaves the old file whole", function()
    local path, square = files.write(files.temporary() .. "/old.png", "old"), kpl.from_table("double", { { 1 } })
    support.raises(function() kpl.io.save_png(path, kpl.from_table("line", "double", { 1 })) end, "line", "rank 2")
    support.raises(function() kpl.io.save_png(path, kpl.from_table("none", "double", { {} })) end, "none", "empty")
    support.raises(function() kpl.io.save_png(path, square, { min = 2, max = 1 }) end, "min", "max")
    support.raises(function() kpl.io.save_png(path, square, { scale = 0 }) end, "scale")
    support.raises(function() kpl.io.save_png(path, square, { scale = 4e5 }) end, "scale is too large")
    support.raises(function() kpl.io.save_png(path .. "/below.png", square) end, "below.png", "Not a directory")
    assert.equal("old", files.read(path))
  end)
end)

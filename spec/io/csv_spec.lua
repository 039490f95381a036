-- kpl.io.save_csv and load_csv.
-- CI: sanitizers

local helpers = require "spec.io.helpers"
local kpl = require "kpl"
local support = require "spec.support"
local files, raises, shell = support.files, support.raises, support.shell
local path = helpers.path

local function load(text, options) return kpl.io.load_csv(files.write(path "given.csv", text), options) end

local function read(text, options)
  local view, names = load(text, options)
  return { view:to_table(), names }
end

describe("a CSV file", function()
  local numbers, names = { { 0.001, -2.5 }, { 30, 1250 } }, { "t", "x" }

  for form, text in pairs {
    ["commas"] = "t,x\n0.001,-2.5\n30,1250\n",
    ["semicolons and decimal commas"] = "t;x\n0,001;-2,5\n30;1,25E3\n",
    ["tabs and decimal commas"] = "t\tx\n0,001\t-2,5\n30\t1250\n",
    ["spaces"] = "   t       x\n 0.001   -2.5  \n30. \t  +1250",
    ["a byte-order mark and CRLF"] = "\239\187\191t,x\r\n0.001,-2.5\r\n30,1250\r\n",
    ["CR"] = "t,x\r0.001,-2.5\r30,1250\r",
    ["quotes"] = '"t", "x"\n"0,001" , "-2,5"\n"30","1250"\n',
    ["comments"] = "# made, today\nt,x\n% units\n0.001,-2.5 # first, of two\n! more\n30,1250\n// end\n",
    ["a title"] = 'sep=,\n"Run 12, of\n2024",\nExported,2024\n\nt,x\n0.001,-2.5\n30,1250\n',
    ["blank rows"] = "\nt,x\n,\n0.001,-2.5\n\n  \n,\n30,1250\n\n",
    ["empty columns at its sides"] = ",t,x,\n,0.001,-2.5,,\n,30,1250\n",
    ["Fortran's exponents"] = "t x\n1.0D-3 -0.25d+01\n3.0+001 1.25E+03\n",
    ["a typeset minus"] = "t,x\n0.001,−2.5\n30,1250\n",
    ["units under the names"] = "t,x\ns,m\n0.001,-2.5\n30,1250\n",
    ["a date for a title"] = "05.01.2024;\nt;x\n0,001;-2,5\n30;1250\n",
    ["a title of two cells"] = "Results, final\nt,x\n0.001,-2.5\n30,1250\n",
    ["names in a comment"] = "# t x\n0.001 -2.5\n30 1250\n",
  } do
    it("gives the same view with " .. form, function() assert.same({ numbers, names }, read(text)) end)
  end

  it("opens as it was stored, which every later release must do too", function()
    local view, stored = kpl.io.load_csv "spec/io/stored/table.csv"
    assert.same({ { { 0.1, -1e-300, math.huge } }, { "=1+1", 'a, "b"', "400" } }, { view:to_table(), stored })
  end)

  it("needs no header, and may have one column", function()
    assert.same({ numbers }, read "My best results\n0.001,-2.5\n30,1250\n")
    assert.same({ { { 1 }, { 2 } }, { "my value" } }, read "my value\n1\n2\n")
    assert.same({ 1.5, 2 }, read("x\n1,5\n2\n", { decimal = ",", into = kpl.view("float", 2) })[1])
  end)

  it("gives chosen columns in their order, whatever the others hold", function()
    local text = 'Log\nx;day;t;note\n-2,5;5.1.2024;0,001;"a;b"\n\n1250;6.1.2024;30;\n'
    assert.same({ numbers, names }, read(text, { columns = names }))
    raises(function() load(text) end, "line 3, column 2", "option columns")
    raises(function() load(text, { columns = { "t", "y" } }) end, "no column 'y'")
    raises(function() load(text, { columns = { "day" } }) end, 'line 3, column 2: "5.1.2024" is not a number')
  end)

  it("finds chosen columns in the header, and not in a title that has their names", function()
    assert.same({ { { 1 } }, { "t" } }, read("# energy and t\n# t x energy\n1 2 3\n", { columns = { "t" } }))
    for _, text in ipairs { "t x\n# x metres\n1 2\n", "# t x\n# x is in metres\n1 2\n" } do
      assert.same({ { { 2 } }, { "x" } }, read(text, { columns = { "x" } }))
    end
    assert.same({ { { 1, 2 } }, names }, read("x against t\nRun 7\nt,x\n1,2\n", { columns = names }))
  end)

  it("gives chosen columns below a line of units, once that is skipped", function()
    local text = "day,t\nUTC,s\n2024-01-05,1\n"
    raises(function() load(text, { columns = { "t" } }) end, '"s" is not a number', "give skip = 2")
    assert.same({ { { 1 } }, { "t" } }, read(text, { columns = { "t" }, skip = 2 }))
  end)

  it("has NaN for what is missing", function()
    local view = load "a,b,c\n,NA,1\n#N/A,nan,-Inf\n"
    for n = 0, 3 do assert.is_true(view:get(math.floor(n / 2), n % 2) ~= view:get(math.floor(n / 2), n % 2)) end
    assert.equal(-math.huge, view:get(1, 2))
  end)

  for words, text in pairs {
    ["line 3 has 1 cell, but line 1 has 2"] = "a,b\n1,2\n3\n",
    ["line 3 has 3 cells, but line 1 has 2"] = "1,2\n\n3,4,5\n",
    ["line 2 has 3 cells, but line 1 has 2"] = "a,b\n1,2,3\n",
    ['line 3, column 2: "4 kg" is not a number'] = "a,b\n1,2\n3,4 kg\n",
    ['line 2, column 1: "2024-01-05" is not a number'] = "day,x\n2024-01-05,2\n2024-01-06,3\n",
    ['line 1, column 2: "2x" is not a number. If that line has the columns\' names'] = "1,2x\n3,4\n",
    ['line 2, column 1: "O.5" is not a number'] = "a,b\nO.5,2\n3,4\n",
    ['line 2, column 1: "#DIV/0!" is not a number'] = "a,b\n#DIV/0!,#DIV/0!\n3,4\n",
    ['line 2, column 1: "<0.01" is not a number'] = "x\n<0.01\n3\n",
    ['line 2, column 1: "1.5V" is not a number'] = "a,b\n1.5V,2.5V\n3,4\n",
    ['line 2, column 1: "*****" is not a number'] = "a b\n***** *****\n3 4\n",
    ['line 2, column 1: "1.0-2.0" is not a number'] = "a b c\n1.0-2.0 3.0\n4 5 6\n",
    ['line 2, column 1: "1 000" is not a number'] = "a\tb\n1 000\t2\n",
    ['line 1: "1,234" may be a fraction or thousands'] = "1,234\t5\n6\t7\n",
    ['line 2: "1.234" may be a fraction or thousands'] = "a;b\n1.234;5\n",
    ['line 2 has "3.5", and line 1 has "1,5"'] = "1,5;2\n3.5;4\n",
    ['line 2: "1,5" may be one number or two'] = "x\n1,5\n2,5\n",
    ["line 2, column 2: its quote is not closed"] = '1,2\n3,"4\n',
    ["no row of numbers"] = "a,b\n",
    ["UTF-16"] = "\255\2541\0",
    ["not a text file"] = "\1\0\2",
  } do
    it("is refused, and changes nothing: " .. words, function()
      helpers.refuses({ 2, 2 }, function(into) load(text, { into = into }) end, "given.csv", words)
    end)
  end

  it("takes options that settle what is ambiguous", function()
    assert.same({ { { 1.234, 5 } } }, read("1,234\t5\n", { decimal = "," }))
    assert.same({ { { 1, 5 } } }, read("x\n1,5\n", { delimiter = "," }))
    assert.same({ { { 3, 4 } }, { "t", "400" } }, read("t,400\n3,4\n", { header = true }))
    assert.same({ { { 3, 4 } }, { "1", "2" } }, read("1,2\n3,4\n", { header = true }))
    assert.same({ { { 3, 4 } }, { "0.5M", "1.5M" } }, read("0.5M,1.5M\n3,4\n", { header = true }))
    kpl.io.save_csv(path "doses.csv", kpl.view("double", { 1, 2 }), { names = { "0.5M", "<1" } })
    assert.same({ "0.5M", "<1" }, select(2, kpl.io.load_csv(path "doses.csv")))
    assert.same({ { { 3, 4 } } }, read("100\n3,4\n", { skip = 1 }))
    raises(function() load("a,b\n1,2x\n3,4\n", { header = true }) end, 'line 2, column 2: "2x"')
    raises(function() load("a,b\n1,2\n", { header = false }) end, '"a" is not a number')
    raises(function() load("1\n", { delimiter = "x" }) end, "the delimiter must be")
    helpers.refuses({ 2, 2 }, function(into) load("1,2\n", { into = into }) end, "{1, 2}", "{2, 2}")
  end)

  it("holds whole numbers exactly, or says which it cannot", function()
    local text = "-9223372036854775808,9007199254740993,7\n"
    kpl.io.save_csv(path "whole.csv", (load(text, { type = "int64" })))
    assert.equal(text, files.read(path "whole.csv"))
    assert.same({ { { 1000, 2 } } }, read("1e3,2.0\n", { type = "int16" }))
    for _, cell in ipairs { "128", "1.5", "", "-129" } do
      local into = kpl.view("int8", { 2, 2 })
      raises(function() load("1,2\n3," .. cell .. "\n", { into = into }) end, "line 2, column 2: int8 cannot hold")
      assert.same({ { 0, 0 }, { 0, 0 } }, into:to_table())
    end
  end)

  it("does not turn a number that is too large for its type into an infinity", function()
    local into = kpl.view("half", 3)
    raises(function() load("1\ninf\n70000\n", { into = into }) end, 'line 3, column 1: half cannot hold "70000"')
    assert.same({ 0, 0, 0 }, into:to_table())
  end)

  it("keeps every bit of a view, for kpl and for NumPy", function()
    for _, type in ipairs { "half", "float", "double" } do
      local view = kpl.view(type, { 50, 3 }, { layout = "left" })
      kpl.fill_random(view, kpl.random_pool(1), -1000, 1000)
      kpl.io.save_csv(path "bits.csv", view, { names = { "a", "b", "c" } })
      kpl.io.save(path "bits.npy", view)
      assert.same(view:to_table(), kpl.io.load_csv(path "bits.csv", { type = type }):to_table())
    end
    local seen = helpers.python("numpy", [[
print(np.array_equal(np.loadtxt('bits.csv', delimiter=',', skiprows=1), np.load('bits.npy')))
np.savetxt('theirs.txt', np.load('bits.npy'))]])
    if not seen then return pending "there is no Python with NumPy" end
    assert.equal("True\n", seen)
    assert.same(kpl.io.load(path "bits.npy"):to_table(), kpl.io.load_csv(path "theirs.txt"):to_table())
  end)

  it("keeps names as text, and none becomes a formula", function()
    local odd = { "=SUM(A1)", "+x", "-y", "@z", " =w", "'=q", "12", "nan", "", "#n", 'a,"b"\nc', "θ" }
    kpl.io.save_csv(path "names.csv", kpl.view("int8", { 1, #odd }), { names = odd })
    assert.matches([["'=SUM(A1)","'+x","'-y","'@z","' =w","''=q","'12",'nan,]], files.read(path "names.csv"), 1, true)
    assert.same(odd, select(2, kpl.io.load_csv(path "names.csv")))
  end)

  it("is not saved from what it cannot hold", function()
    raises(function() kpl.io.save_csv(path "no.csv", kpl.view("double", { 1, 1, 1 })) end, "rank is 3")
    raises(function() kpl.io.save_csv(path "no.csv", kpl.view("complex64", 1)) end, "complex64")
    local pair = kpl.view("double", { 1, 2 })
    raises(function() kpl.io.save_csv(path "no.csv", pair, { names = { "a" } }) end, "2 columns")
    assert.is_false(files.exists(path "no.csv"))
  end)

  it("comes through a pipe", function()
    local code = "print(require('kpl').io.load_csv('/dev/stdin'):size())"
    assert.equal("3\n", shell.output(shell.run { "sh", "-c", 'echo 1 2 3 | "$0" -e "$1"', shell.command, code }))
  end)
end)

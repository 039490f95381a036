-- kpl.io.save_vtk. VTK's own reader takes part where it is installed, as `.ci/run --full` sees to.
-- CI: cuda sanitizers

local helpers = require "spec.io.helpers"
local kpl = require "kpl"
local support = require "spec.support"
local files, raises = support.files, support.raises
local path = helpers.path

local odd_name = [[a<b & "θ"]]

local function save_samples()
  local velocity = kpl.from_table("float", support.list(3, function(i)
    return support.list(4, function(j) return { i, j } end)
  end))
  kpl.io.save_vtk(path "grid.vti", {
    cell = { [odd_name] = kpl.offset_view(helpers.counting("half", 2, 3, "strided"), { -1, 0 }) },
    point = { velocity = velocity }, origin = { 0.5, 1 }, spacing = 0.25,
  })
  local body = kpl.struct("body", "int16_t id; double spin[2];")
  kpl.io.save_vtk(path "bodies.vtp", {
    points = helpers.counting("double", 2, 2, "left"),
    point = { b = kpl.from_table(body, { { id = 7, spin = { 1, 2 } }, { id = 8, spin = { 3, 4 } } }) },
  })
end

describe("a VTK file", function()
  it("is XML whose names stay text, and then each array's bytes with x fastest", function()
    save_samples()
    local seen = helpers.python("xml.etree.ElementTree as tree", [[
for name in 'grid.vti', 'bodies.vtp':
    head, data = open(name, 'rb').read().split(b'<AppendedData encoding="raw">\n_')
    root = tree.fromstring(head + b'</VTKFile>')
    print(*root[0].attrib.values(), sep='|')
    for array in root.iter('DataArray'):
        at = int(array.get('offset')) + 8
        values = np.frombuffer(data[at:at + int.from_bytes(data[at - 8:at], 'little')], array.get('type').lower())
        print(ascii(array.get('Name')), array.get('NumberOfComponents'), *values.astype(int)[:8])]])
    if not seen then return pending "there is no Python with NumPy" end
    assert.equal([[
-1 1 0 3 0 0|0.5 1 0|0.25 0.25 1
'velocity' 2 0 0 1 0 2 0 0 1
'a<b & "\u03b8"' 1 0 3 1 4 2 5

'b.id' 1 7 8
'b.spin' 2 1 2 3 4
'points' 3 0 1 0 2 3 0
'connectivity' 1 0 1
'offsets' 1 1 2
]], seen)
  end)

  it("opens in VTK's own reader, with each value in its place", function()
    save_samples()
    local seen = helpers.python("vtkmodules.vtkIOXML as xml", [[
def read(reader, name):
    reader.SetFileName(name)
    reader.Update()
    return reader.GetOutput()
grid, bodies = read(xml.vtkXMLImageDataReader(), 'grid.vti'), read(xml.vtkXMLPolyDataReader(), 'bodies.vtp')
point, cell = grid.ComputePointId([1, 3, 0]), grid.ComputeCellId([0, 1, 0])
print(grid.GetPoint(point), grid.GetPointData().GetArray('velocity').GetTuple(point))
print(grid.GetCellData().GetArray('a<b & "\u03b8"').GetTuple(cell))
print(bodies.GetNumberOfVerts(), bodies.GetPoint(1), bodies.GetPointData().GetArray('b.spin').GetTuple(1))]])
    if not seen then return pending "there is no Python with VTK, such as Debian's python3-vtk9" end
    assert.equal("(0.75, 1.75, 0.0) (2.0, 3.0)\n(4.0,)\n2 (2.0, 3.0, 0.0) (3.0, 4.0)\n", seen)
  end)

  it("is left whole if the fields do not fit one grid", function()
    local kept, u = files.write(path "kept.vti", "precious"), kpl.view("u", "double", { 2, 3 })
    for words, contents in pairs {
      ["the shape of 'p' is {2, 3}, but the points are {3, 4}"] = { cell = { c = u }, point = { p = u } },
      ["nothing to save"] = {},
      ["cannot fill a grid of rank 3"] = { cell = { c = u }, origin = { 0, 0, 0 } },
      ["Spacing cannot be 0"] = { cell = { c = u }, spacing = 0 },
      ["particles have no cell"] = { cell = { c = u }, points = u },
      ["the shape of 'p' is {3}, but the points are {2}"] = { point = { p = kpl.view("int8", 3) }, points = u },
      ["is not UTF-8"] = { cell = { ["\255"] = u } },
    } do
      raises(function() kpl.io.save_vtk(kept, contents) end, words)
    end
    assert.equal("precious", files.read(kept))
  end)
end)

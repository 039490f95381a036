---@meta _
-- Files, for editors and help().

---@class kpl
local kpl = { io = {} }

---@class kpl.LoadOptions: kpl.ViewOptions
---@field into? kpl.View Takes the elements, in place of a new view. A refused file leaves it as it was

---@class kpl.CsvOptions: kpl.LoadOptions
---@field type? string By default "double", or the type of `into`
---@field delimiter? ","|";"|"\t"|" "|"|"
---@field decimal? "."|","
---@field header? boolean
---@field columns? string[] The only columns to load. The others may hold text
---@field skip? number Lines to pass over first

---@class kpl.RawOptions: kpl.LoadOptions
---@field offset? number In bytes

---@class kpl.VtkContents
---@field cell? table<string, kpl.View>
---@field point? table<string, kpl.View>
---@field origin? number|number[] Where index 0 is
---@field spacing? number|number[]
---@field points? kpl.View The positions of particles, in place of a grid

--- Writes a view as NumPy's .npy. A save that fails leaves the old file whole.
---
---     kpl.io.save("x.npy", kpl.view("double", 4))
---@param path string
---@param view kpl.View
function kpl.io.save(path, view) end

--- Reads a .npy file.
---
---     local u = kpl.io.load("u.npy", { begins = { -1, -1 } })
---@param path string
---@param opts? kpl.LoadOptions into, or those of kpl.view
---@return kpl.View
function kpl.io.load(path, opts) end

--- Writes views as HDF5 datasets, with their begins; and numbers, booleans and strings as attributes.
---
---     kpl.io.save_hdf5("state.h5", { ["fields/u"] = u, time = 0.5 })
---@param path string
---@param entries table<string, kpl.View|kpl.Scalar|number|boolean|string>
function kpl.io.save_hdf5(path, entries) end

--- Reads one dataset or attribute of an HDF5 file; or, with no name, a table of them all.
---
---     kpl.io.load_hdf5("state.h5", "fields/u", { into = u })
---@param path string
---@param name? string
---@param opts? kpl.LoadOptions into, or those of kpl.view
---@return any
---@overload fun(path: string, opts: kpl.LoadOptions): table<string, any>
function kpl.io.load_hdf5(path, name, opts) end

--- Writes views as NumPy's savez does.
---
---     kpl.io.save_npz("state.npz", { u = u, v = v }, { compress = true })
---@param path string
---@param views table<string, kpl.View>
---@param opts? {compress: boolean?} as savez_compressed does
function kpl.io.save_npz(path, views, opts) end

--- Reads one array of a .npz file; or, with no name, a table of them all.
---
---     local u = kpl.io.load_npz("state.npz", "u")
---@param path string
---@param name? string
---@param opts? kpl.LoadOptions into, or those of kpl.view
---@return any
---@overload fun(path: string, opts: kpl.LoadOptions): table<string, kpl.View>
function kpl.io.load_npz(path, name, opts) end

--- Writes fields for ParaView: a grid as .vti, or particles as .vtp. The first index is x.
---
---     kpl.io.save_vtk("flow.vti", { cell = { density = rho }, spacing = 0.01 })
---@param path string
---@param contents kpl.VtkContents cell, point, origin and spacing; or points and point
function kpl.io.save_vtk(path, contents) end

--- Writes a view of rank 1 or 2 as CSV, with every bit.
---
---     kpl.io.save_csv("history.csv", history, { names = { "time", "energy" } })
---@param path string
---@param view kpl.View
---@param opts? {names: string[]?} a name for each column
function kpl.io.save_csv(path, view, opts) end

--- Reads a table of numbers, and finds its delimiter, decimal mark and header.
---
---     local data, names = kpl.io.load_csv "history.csv"
---@param path string
---@param opts? kpl.CsvOptions type, delimiter, decimal, header, columns, skip and into, or those of kpl.view
---@return kpl.View view
---@return string[]? names
function kpl.io.load_csv(path, opts) end

--- Reads bare binary, in this machine's byte order. With layout = "left", the file is in Fortran's order.
---
---     local u = kpl.io.load_raw("u.bin", "float", { 64, 64 }, { offset = 4 })
---@param path string
---@param type kpl.Type
---@param shape number|number[]
---@param opts? kpl.RawOptions offset and into, or those of kpl.view
---@return kpl.View
function kpl.io.load_raw(path, type, shape, opts) end

--- Draws a rank-2 view as a heat map, with one row for each first index. NaN is transparent.
---
---     kpl.io.save_png("slice.png", u:sub(0, kpl.ALL, kpl.ALL), { min = 0, max = 1, scale = 4 })
---@param path string
---@param view kpl.View
---@param opts? {min: number?, max: number?, scale: number?} the colour map's ends; an element's side in pixels
function kpl.io.save_png(path, view, opts) end

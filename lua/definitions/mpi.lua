---@meta kpl.mpi
-- Ranks and grids, for editors and help().

---@class kpl.mpi
local mpi = {}

--- This process's rank, from 0.
---
---     if mpi.rank() == 0 then print "first" end
---@return integer
function mpi.rank() end

--- The number of ranks: 1 with no launcher.
---
---     print(mpi.size())
---@return integer
function mpi.size() end

--- Waits for every rank.
---
---     mpi.barrier()
function mpi.barrier() end

--- Joins a value from every rank, in a fixed order, and returns the result. A view is joined in place.
---
---     local worst = mpi.allreduce(residual, kpl.max "double")
---@param value any
---@param reducer? kpl.Reducer a sum by default
---@return any
function mpi.allreduce(value, reducer) end

--- Reduces over every rank's policy, and gives all of them the result. An exact sum's bits are the same on any number.
---
---     local total = mpi.parallel_reduce(x:size(), { x = x }, [[ acc += x(i); ]], kpl.exact_sum "double")
---@param label? string
---@param policy kpl.Work
---@param args kpl.Args
---@param body string
---@param reducer? kpl.Reducer|kpl.Options kpl.sum("double") by default
---@param opts? kpl.Options as for kpl.parallel_reduce
---@return any
---@overload fun(policy: kpl.Work, args: kpl.Args, body: string, reducer?: kpl.Reducer|kpl.Options, opts?: table): any
function mpi.parallel_reduce(label, policy, args, body, reducer, opts) end

--- Copies the root's view to every rank.
---
---     mpi.broadcast(x)
---@param view kpl.View
---@param root? integer 0 by default
function mpi.broadcast(view, root) end

--- Joins every rank's view along dimension 0. Only the root gets a result.
---
---     local all = mpi.gather(x)
---@param view kpl.View
---@param root? integer 0 by default
---@return kpl.View?
function mpi.gather(view, root) end

--- Sends element `i` of each view to rank `ranks(i)`. Gives new views, ordered by sender and then by index.
---
---     local moved = mpi.migrate({ x, v }, destinations)
---@param views kpl.View[]
---@param ranks kpl.View of integers
---@return kpl.View[]
---@overload fun(view: kpl.View, ranks: kpl.View): kpl.View
function mpi.migrate(views, ranks) end

--- Sends a view to another rank.
---
---     mpi.send(x, 1)
---@param view kpl.View
---@param to integer
---@param tag? integer
function mpi.send(view, to, tag) end

--- Receives into a view of the same type and size.
---
---     mpi.recv(x, 0)
---@param view kpl.View
---@param from integer
---@param tag? integer
function mpi.recv(view, from, tag) end

--- Cuts a grid of cells into one block for each rank.
---
---     local grid = mpi.grid({ 256, 256 }, { halo = 1, periodic = { true, false } })
---     grid:exchange(grid:view("u", "double"))
---@param shape kpl.Shape
---@param opts? {halo: integer?, periodic: boolean[]?} halo, periodic
---@return kpl.mpi.Grid
function mpi.grid(shape, opts) end

---@class kpl.mpi.Grid
local grid = {}

--- This rank's block with its halo, zero-filled and in global indices.
---@param label? string
---@param type kpl.Type
---@return kpl.View
---@overload fun(self: kpl.mpi.Grid, type: kpl.Type): kpl.View
function grid:view(label, type) end

--- The mdrange of the cells that this rank owns.
---@param opts? table as for kpl.mdrange
---@return kpl.Policy
function grid:range(opts) end

--- The mdrange of the owned cells whose stencils reach nothing that an exchange fills. It may be empty.
---@param opts? table as for kpl.mdrange
---@return kpl.Policy
function grid:interior(opts) end

--- The other owned cells, as a list of mdranges.
---@param opts? table as for kpl.mdrange
---@return kpl.Policy[]
function grid:rim(opts) end

--- Fills the halos of one view or of several, corners too, with one message for each neighbour.
---
---     grid:exchange { rho, u }
---@param views kpl.View|kpl.View[]
function grid:exchange(views) end

--- Starts an exchange. Until its wait(), kernels may read the views, but not change them.
---
---     local halos = grid:start_exchange { u }
---     step(grid:interior())
---     halos:wait()
---     for _, part in ipairs(grid:rim()) do step(part) end
---@param views kpl.View|kpl.View[]
---@return kpl.mpi.Exchange
function grid:start_exchange(views) end

--- The whole field with no halo, on rank 0.
---@param view kpl.View
---@return kpl.View?
function grid:gather(view) end

--- A library with a function of a cell's indices, which gives the rank that owns it, or -1.
---
---     kpl.parallel_for(#x, { x = x, to = to }, [[ to(i) = owner(floor(x(i))); ]], { use = { grid:owner() } })
---@param name? string "owner" by default
---@return kpl.Library
function grid:owner(name) end

--- Saves the grid's views whole, in one HDF5 file. `{rows = view}` joins all the ranks' views along dimension 0.
---
---     grid:save_hdf5("state.h5", { u = u, x = { rows = x }, step = 40 })
---@param path string
---@param entries table<string, any>
function grid:save_hdf5(path, entries) end

--- Loads an HDF5 file, or one entry. Each rank gets its own block of a dataset that has the grid's shape.
---
---     grid:load_hdf5("state.h5", "u", { into = u })
---@param path string
---@param name? string
---@param opts? {into: kpl.View?, rows: boolean?, space: any, layout: string?} rows gives each rank a share of the rows
---@return any
---@overload fun(self: kpl.mpi.Grid, path: string, opts: table): table<string, any>
function grid:load_hdf5(path, name, opts) end

--- Saves the grid's views, or all the ranks' particles, in one file for ParaView.
---
---     grid:save_vtk("flow.vti", { cell = { density = rho }, spacing = 0.1 })
---@param path string
---@param contents table as for kpl.io.save_vtk
function grid:save_vtk(path, contents) end

---@class kpl.mpi.Exchange
local exchange = {}

--- Waits for the neighbours' messages, and fills the halos. Every start_exchange needs one.
function exchange:wait() end

return mpi

-- Files and temporary folders.
--
--   local folder = files.temporary()   new, empty and private; removed when the process's specs end
--   files.write(path, text)            returns the path
--   files.read(path)                   nil if there is no such file
--   files.exists(path)                 files.list(folder [, pattern]) gives sorted names
--   files.root, files.build            the repository and the build folder (KPL_BUILD), as absolute paths

local lfs = require "lfs"

local files = { root = lfs.currentdir() }

local build = os.getenv "KPL_BUILD" or "build"
files.build = build:sub(1, 1) == "/" and build or files.root .. "/" .. build

function files.write(path, text)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text))
  assert(file:close())
  return path
end

function files.read(path)
  local file = io.open(path, "rb")
  if not file then return nil end
  local text = file:read "*a"
  file:close()
  return text
end

function files.exists(path) return lfs.attributes(path) ~= nil end

function files.list(folder, pattern)
  local names = {}
  for name in lfs.dir(folder) do
    if name ~= "." and name ~= ".." and name:find(pattern or "") then names[#names + 1] = name end
  end
  table.sort(names)
  return names
end

local folders = {}

function files.temporary()
  local pipe = assert(io.popen 'mktemp -d "${TMPDIR:-/tmp}/kpl-spec.XXXXXXXX"')
  folders[#folders + 1] = assert(pipe:read "*l", "mktemp made no folder")
  pipe:close()
  return folders[#folders]
end

local function remove(path)
  if lfs.symlinkattributes(path, "mode") == "directory" then
    for _, name in ipairs(files.list(path)) do remove(path .. "/" .. name) end
  end
  os.remove(path)
end

--- A spec may leave a folder unreadable; that is no reason to fail.
function files.remove_temporaries()
  for _, folder in ipairs(folders) do pcall(remove, folder) end
  folders = {}
end

return files

-- What the specs share. `local support = require "spec.support"` also adds the assertions of kpl.busted.
--
-- scripts/test runs each spec file in a process of its own, once for each interpreter and working space, with that
-- space as the default. A file runs on the first default space alone if it calls each_space, or if one of its lines is
-- "-- One space is enough." A line such as "-- CI: hip sanitizers" asks CI for more than the CPU: see docs/testing.md.
--
--   support.raises(fn, "word", ...)   fn must raise a string that holds every word; returns the message
--   support.size(1e6, 1e3)            the second under KPL_SPEC_SMALL=1, which simulated GPUs set; support.small tells
--   support.sanitized                 whether the build has AddressSanitizer, as KPL_SPEC_SANITIZED=1 says
--   support.list(n, fn)               { fn(0), ..., fn(n - 1) }
--   support.compiles(fn)              how many kernels fn compiles
--   support.lacks(message)            the line of an error that says an optional library is missing, or nil
--   support.it_if(it, pending, try)   `it`; or one that skips, if `try` raises such an error
--   support.unpack                    on either interpreter
--   support.random, .bits, .files, .generated, .shell   the modules of those names in this folder

require "kpl.busted"

local support = {
  bits = require "spec.support.bits",
  files = require "spec.support.files",
  generated = require "spec.support.generated",
  random = require "spec.support.random",
  sanitized = os.getenv "KPL_SPEC_SANITIZED" == "1",
  shell = require "spec.support.shell",
  small = os.getenv "KPL_SPEC_SMALL" == "1",
  unpack = table.unpack or unpack,
}

function support.raises(fn, ...)
  local ok, message = pcall(fn)
  if ok then error("expected an error with: " .. table.concat({ ... }, ", "), 2) end
  if type(message) ~= "string" then error("the error is not a string: " .. tostring(message), 2) end
  for _, word in ipairs { ... } do
    if not message:find(word, 1, true) then error(("no %q in the error: %s"):format(word, message), 2) end
  end
  return message
end

function support.compiles(fn) return #require("kpl").tools.record(fn, { "compiles" }) / 2 end

function support.lacks(message) return message:match "cannot load [^\n]*; install [^\n]*" end

function support.it_if(it, pending, try)
  local ok, message = pcall(try)
  if ok then return it end
  local reason = support.lacks(message) or error(message, 0)
  return function(name) it(name, function() pending(reason) end) end
end

function support.size(normal, small)
  if support.small then return small end
  return normal
end

function support.list(n, fn)
  local items = {}
  for i = 0, n - 1 do items[i + 1] = fn(i) end
  return items
end

return support

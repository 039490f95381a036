-- The tuning interface, answered by listeners.
-- One space is enough.
-- CI: sanitizers
local support = require "spec.support"
local kpl = require "kpl"
local tools, raises = kpl.tools, support.raises

--- What a request gives when a listener answers `answer`.
local function ask(info, default, answer)
  local id = tools.declare_output_type("knob", info)
  local tuner = tools.listen(function(event)
    if event.kind == "request_values" then event.outputs[1].value = answer end
  end)
  local context = tools.begin_context()
  local ok, result = pcall(context.request, context, { [id] = default })
  context:close()
  tuner:close()
  if not ok then error(result, 0) end
  return result[id]
end

describe("tuning", function()
  after_each(kpl.finalize)

  it("shows a listener the types, the inputs and the defaults", function()
    local size_info = { type = "int64", category = "ratio", range = { 0, 100, 10 } }
    local mode_info = { type = "string", category = "categorical", set = { "a", "b" } }
    local size, mode
    local events = tools.record(function()
      size, mode = tools.declare_input_type("size", size_info), tools.declare_output_type("mode", mode_info)
      local context = tools.begin_context()
      context:set_inputs { [size] = 30 }
      assert.same({ [mode] = "b" }, context:request { [mode] = "b" })
      context:close()
    end)
    local context = events[3].context
    assert.same({
      { kind = "declare_input_type", name = "size", id = size, info = size_info },
      { kind = "declare_output_type", name = "mode", id = mode, info = mode_info },
      { kind = "begin_context", context = context },
      {
        kind = "request_values",
        context = context,
        inputs = { { id = size, value = 30, info = size_info } },
        outputs = { { id = mode, value = "b", info = mode_info } },
      },
      { kind = "end_context", context = context },
    }, events)
  end)

  it("adds the inputs of enclosing contexts, which an inner one overrides", function()
    local a, b = tools.declare_input_type("a", { type = "int64" }), tools.declare_input_type("b", { type = "double" })
    local outer, inner = tools.begin_context(), tools.begin_context()
    outer:set_inputs { [a] = 1, [b] = 1.5 }
    inner:set_inputs { [b] = 2.5 }
    local function inputs_of(context)
      local inputs = tools.record(function() context:request {} end)[1].inputs
      return { inputs[1].value, inputs[2].value }
    end
    assert.same({ { 1, 2.5 }, { 1, 1.5 } }, { inputs_of(inner), inputs_of(outer) })
  end)

  it("takes any answer among the candidates", function()
    assert.equal(8, ask({ type = "int64", set = { 4, 8 } }, 4, 8))
    assert.equal(9, ask({ type = "int64", range = { 1, 9, 4 } }, 1, 9))
    assert.equal(0.1 * 3, ask({ type = "double", range = { 0, 0.3, 0.1 } }, 0, 0.1 * 3))
    assert.equal(0.123, ask({ type = "double", range = { 0, 1 } }, 0, 0.123))
    assert.equal("free", ask({ type = "string" }, "", "free"))
  end)

  it("refuses any other answer", function()
    raises(function() ask({ type = "int64", set = { 4, 8 } }, 4, 5) end, "5", "knob", "candidates")
    raises(function() ask({ type = "int64", range = { 1, 9, 4 } }, 1, 4) end, "candidates")
    raises(function() ask({ type = "int64", range = { 1, 9, 4 } }, 1, 13) end, "candidates")
    raises(function() ask({ type = "double", range = { 0, 1 } }, 0, 0 / 0) end, "candidates")
    raises(function() ask({ type = "string", set = { "a" } }, "a", "b") end, "'b'", "candidates")
    raises(function() ask({ type = "int64" }, 0, "many") end, "answer")
  end)

  it("refuses a description that makes no sense", function()
    for words, info in pairs {
      type = { type = "float" },
      colour = { type = "int64", colour = 1 },
      both = { type = "int64", set = { 1 }, range = { 1, 2, 1 } },
      empty = { type = "int64", set = {} },
      ["lo <= hi"] = { type = "double", range = { 2, 1, 1 } },
      strings = { type = "string", range = { "a", "b", "c" } },
      ["63 bytes"] = { type = "string", set = { ("x"):rep(64) } },
    } do
      raises(function() tools.declare_output_type("bad", info) end, words)
    end
  end)

  it("refuses unknown ids, inputs as outputs, and a closed context", function()
    local size, context = tools.declare_input_type("size", { type = "int64" }), tools.begin_context()
    raises(function() context:set_inputs { [99] = 1 } end, "99")
    raises(function() context:request { [size] = 1 } end, "size", "input type")
    context:close()
    raises(function() context:request {} end, "closed")
  end)
end)

describe("examples/tune_tile.lua", function()
  it("tries every tile and keeps one", function()
    assert.matches("best tile: %d+ x %d+", support.shell.output(support.shell.kpl { "examples/tune_tile.lua", 64 }))
  end)
end)

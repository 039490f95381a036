// The kpl command: a Lua interpreter with the module built in. This file sets it up, and run.lua runs the scripts.
#include "lua/binding/module.h"
#include "lua/command/crashes.h"
#include "lua/command/editor.h"
#include "lua/command/interrupts.h"
#include "lua/command/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// As lua has it: the script is arg[0], or else the command is.
static void set_arg(lua_State *L, const command_line *line) {
  const int zero = line->script < line->count ? line->script : 0;
  lua_newtable(L);
  for (int n = 0; n < line->count; n++) {
    lua_pushstring(L, line->words[n]);
    lua_rawseti(L, -2, n - zero);
  }
  lua_setglobal(L, "arg");
}

// Pushes the table that run.lua takes.
static void push_request(lua_State *L, const command_line *line) {
  const bool has_work = line->script < line->count || line->chunks[0];
  lua_newtable(L);
  for (int n = 0; line->chunks[n]; n++) {
    lua_pushstring(L, line->chunks[n]);
    lua_rawseti(L, -2, n + 1);
  }
  const bool from_pipe = !has_work && !line->interactive && !isatty(STDIN_FILENO);
  lua_pushstring(L, from_pipe ? "-" : line->words[line->script]);
  lua_setfield(L, -2, "script");
  lua_pushinteger(L, max64(0, line->count - line->script - 1));
  lua_setfield(L, -2, "argument_count");
  lua_pushboolean(L, line->interactive || (!has_work && !from_pipe));
  lua_setfield(L, -2, "interactive");
  lua_pushcfunction(L, call_interruptibly);
  lua_setfield(L, -2, "call_interruptibly");
  open_editor(L);
}

static int load_file(lua_State *L) {
  run_embedded(L, check_string(L, 1, "the path"));
  return 1;
}

// The process is about to end, so no call that this one interrupts will go on.
static int late_status = EXIT_SUCCESS;

// Returns whether a kernel turned out to have failed.
static int stop_for_exit(lua_State *L) {
  if (binding_of(L)->callback_depth == 0 && !binding_of(L)->closing) stop_engine(L);
  lua_pushboolean(L, late_status != EXIT_SUCCESS);
  return 1;
}

static int run(lua_State *L, const command_line *line) {
  binding_of(L)->settings = line->settings;
  binding_of(L)->exit_status = &late_status;
  explain_crashes(binding_of(L));
  catch_interrupts(L, binding_of(L));
  const kpl_status started = line->settings[0] ? start_engine(L) : KPL_OK;
  if (started != KPL_OK) {
    fprintf(stderr, "kpl: %s\n", lua_tostring(L, -1));
    return started == KPL_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
  }
  if (line->clear_cache) check_status(L, kpl_clear_cache(engine_of(L)));
  if (line->info) {
    const char *text = NULL;
    check_status(L, kpl_info(engine_of(L), &text));
    fputs(text, stdout);
  }
  const bool has_work = line->script < line->count || line->chunks[0] || line->interactive;
  if (!has_work && (line->info || line->clear_cache)) return EXIT_SUCCESS;

  set_arg(L, line);
  run_embedded(L, "lua/command/run.lua");
  push_request(L, line);
  set_functions(L, "", (const luaL_Reg[]){{"load_file", load_file}, {"stop_for_exit", stop_for_exit}, {NULL, NULL}});
  lua_call(L, 1, 1);
  return lua_toboolean(L, -1) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int bound_main(lua_State *L) {
  lua_pushinteger(L, run(L, lua_touserdata(L, 1)));
  return 1;
}

static int protected_main(lua_State *L) {
  luaL_openlibs(L);
  preload_modules(L);
  luaopen_kpl(L);
  lua_settop(L, 1);
  call_bound(L, bound_main, 1);
  return 1;
}

static int run_lua(command_line *line) {
  lua_State *L = luaL_newstate();
  if (!L) {
    fputs("kpl: out of memory\n", stderr);
    return EXIT_FAILURE;
  }
  lua_pushcfunction(L, protected_main);
  lua_pushlightuserdata(L, line);
  const bool failed = lua_pcall(L, 1, 1, 0) != LUA_OK;
  if (failed) fprintf(stderr, "kpl: %s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "failed");
  const int status = failed ? EXIT_FAILURE : (int)lua_tointeger(L, -1);
  explain_crashes(NULL);
  catch_interrupts(NULL, NULL);
  lua_close(L);
  return status != EXIT_SUCCESS ? status : late_status;
}

int main(int count, char **words) {
  const char *chunks[count + 1];
  command_line line = {.count = count, .words = words, .chunks = memset((void *)chunks, 0, sizeof chunks)};
  if (!parse_command_line(&line)) return EXIT_USAGE;
  if (line.help)
    print_usage();
  else if (line.version)
    printf("kpl %s (%s)\n", kpl_version(), INTERPRETER);
  else
    return run_lua(&line);
  return EXIT_SUCCESS;
}

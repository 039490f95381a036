// Reads the REPL's lines: through libedit on a terminal, if it can be opened, and plainly otherwise.
#include "lua/command/editor.h"
#include "base/files.h"
#include "lua/command/interrupts.h"

#include <errno.h>
#include <stdio.h>

// Both kinds of reader push the line without its end; or false after Ctrl-C; or nil at the end of the input.
static int read_plainly(lua_State *L, const char *prompt) {
  fputs(prompt, stdout);
  fflush(stdout);
  luaL_Buffer line;
  luaL_buffinit(L, &line);
  int character;
  bool empty = true;
  for (errno = 0; (character = getchar()) != EOF && character != '\n'; empty = false)
    luaL_addchar(&line, (char)character);
  const bool interrupted = character == EOF && errno == EINTR;
  luaL_pushresult(&line);
  clearerr(stdin);
  if (interrupted) lua_pushboolean(L, false);
  if (!interrupted && character == EOF && empty) lua_pushnil(L);
  return 1;
}

#ifdef KPL_HAVE_LIBEDIT

#include <dlfcn.h>
#include <histedit.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

// clang-format off
#define LIBEDIT_FUNCTIONS(X) \
  X(el_init) X(el_set) X(el_source) X(el_gets) X(el_line) X(el_insertstr) X(history_init) X(history)
// clang-format on

enum { HISTORY_LINES = 1000 };

// It lasts as long as the process: libedit restores the terminal after each line.
static struct {
#define DECLARE(name) __typeof__(name) *(name);
  LIBEDIT_FUNCTIONS(DECLARE)
  bool tried;
  EditLine *editor;
  History *lines;
  char history_path[PATH_MAX]; // empty if there is no place for one
  const char *prompt;
  lua_State *L; // whose second argument completes a line
} edit;

static const char *give_prompt(EditLine *editor) {
  (void)editor;
  return edit.prompt;
}

// The Lua function gives the text to insert, and may give a list of candidates to show.
static unsigned char complete(EditLine *editor, int key) {
  (void)key;
  lua_State *L = edit.L;
  const LineInfo *line = edit.el_line(editor);
  lua_settop(L, 2);
  lua_pushvalue(L, 2);
  lua_pushlstring(L, line->buffer, (size_t)(line->cursor - line->buffer));
  if (lua_pcall(L, 1, 2, 0) != LUA_OK || !lua_isstring(L, -2)) return CC_ERROR;
  edit.el_insertstr(editor, lua_tostring(L, -2));
  if (!lua_isstring(L, -1)) return CC_REFRESH;
  printf("\n%s\n", lua_tostring(L, -1));
  return CC_REDISPLAY;
}

static bool load_libedit(void) {
  void *library = dlopen("libedit.so.2", RTLD_NOW);
  if (!library) library = dlopen("libedit.so.0", RTLD_NOW);
#define LOAD(name) &&(edit.name = dlsym(library, #name))
  return library LIBEDIT_FUNCTIONS(LOAD);
}

static void find_history(void) {
  const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
  char folder[PATH_MAX];
  const bool named =
      state && *state ? path_join(folder, state, "kpl") : home && path_join(folder, home, ".local/state/kpl");
  if (!named || !folder_make(folder, 0700) || !path_join(edit.history_path, folder, "history"))
    edit.history_path[0] = '\0';
}

static void start_editor(void) {
  edit.tried = true;
  if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) || !load_libedit()) return;
  // Otherwise libedit drops what is not ASCII.
  if (!setlocale(LC_CTYPE, "") || MB_CUR_MAX == 1) setlocale(LC_CTYPE, "C.UTF-8");
  edit.lines = edit.history_init();
  if (!edit.lines || !(edit.editor = edit.el_init("kpl", stdin, stdout, stderr))) return;
  HistEvent event;
  edit.history(edit.lines, &event, H_SETSIZE, HISTORY_LINES);
  edit.history(edit.lines, &event, H_SETUNIQUE, 1);
  find_history();
  edit.history(edit.lines, &event, H_LOAD, edit.history_path);
  edit.el_set(edit.editor, EL_EDITOR, "emacs");
  edit.el_set(edit.editor, EL_SIGNAL, 1);
  edit.el_set(edit.editor, EL_PROMPT, give_prompt);
  edit.el_set(edit.editor, EL_HIST, edit.history, edit.lines);
  edit.el_set(edit.editor, EL_ADDFN, "kpl-complete", "Complete a name", complete);
  edit.el_set(edit.editor, EL_BIND, "^I", "kpl-complete", NULL);
  edit.el_set(edit.editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
  edit.el_set(edit.editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
  edit.el_set(edit.editor, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
  edit.el_source(edit.editor, NULL);
}

static int read_any_way(lua_State *L, const char *prompt) {
  if (!edit.tried) start_editor();
  if (!edit.editor) return read_plainly(L, prompt);
  edit.prompt = prompt;
  edit.L = L;
  int length = 0;
  const char *line = edit.el_gets(edit.editor, &length);
  if (line)
    lua_pushlstring(L, line, (size_t)length - (line[length - 1] == '\n'));
  else if (length < 0 && errno == EINTR)
    lua_pushboolean(L, false);
  else
    lua_pushnil(L);
  return 1;
}

static void add_to_history(const char *entry) {
  if (!edit.editor) return;
  HistEvent event;
  edit.history(edit.lines, &event, H_ENTER, entry);
  edit.history(edit.lines, &event, H_SAVE, edit.history_path);
}

#else

#define read_any_way read_plainly
static void add_to_history(const char *entry) { (void)entry; }

#endif

// read_line(prompt, complete)
static int read_line(lua_State *L) {
  interrupt_reads();
  return read_any_way(L, check_string(L, 1, "the prompt"));
}

static int remember(lua_State *L) {
  add_to_history(luaL_checkstring(L, 1));
  return 0;
}

void open_editor(lua_State *L) {
  set_functions(L, "", (const luaL_Reg[]){{"read_line", read_line}, {"remember", remember}, {NULL, NULL}});
}

// What the files of the kpl command share.
#ifndef KPL_COMMAND_H
#define KPL_COMMAND_H

#include "lua/binding/module.h"

enum { EXIT_USAGE = 2, MAX_SETTINGS = 16 };

typedef struct command_line {
  int count;
  char **words;
  int script; // the position of the script's name, or `count`
  bool interactive, info, version, help, clear_cache;
  const char *settings[2 * MAX_SETTINGS + 1]; // keys and values, and then NULL
  const char **chunks;                        // from -e, and then NULL
} command_line;

// On wrong usage, prints why and returns false. `line` must have its words, and room for as many chunks.
bool parse_command_line(command_line *line);
void print_usage(void);

// From now on, a crash inside a kernel names it. NULL stops that.
void explain_crashes(const binding *binding);
// xpcall(function, handler, ...) on the main thread, where Ctrl-C raises an error.
int call_interruptibly(lua_State *L);
// Until the next call of this or of the one above, Ctrl-C only makes a read fail with EINTR.
void interrupt_reads(void);

// Adds read_line and remember to the table on top of the stack.
void open_editor(lua_State *L);

#endif

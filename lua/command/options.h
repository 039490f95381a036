// The command's options.
#ifndef KPL_LUA_COMMAND_OPTIONS_H
#define KPL_LUA_COMMAND_OPTIONS_H

#include <stdbool.h>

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

#endif

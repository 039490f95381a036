// The command's options: one table gives the parser and --help.
#include "lua/command/options.h"
#include "lua/binding/binding.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct option {
  const char *name;
  const char *value; // for --help: " NAME" if it needs one, "[=NAME]" if it may have one, or ""
  const char *help;
  const char *key, *variable; // of a setting; or else
  size_t flag;                // the offset of a bool in command_line
} option;

#define FLAG(member) NULL, NULL, offsetof(command_line, member)

static const option options[] = {
    {"--space", " NAME", "the default space: serial, openmp, cuda, hip or cuda:1", "space", "KPL_SPACE", 0},
    {"--threads", " N", "host threads", "threads", "KPL_THREADS", 0},
    {"--checked", "[=LIST]", "check indices in kernels; and races,init,nan or all", "checked", "KPL_CHECKED", 0},
    {"--digests", " FILE", "write a hash of each view that each launch writes", "digests", "KPL_DIGESTS", 0},
    {"--explain", "", "say what each kernel does, and how it is run", "explain", "KPL_EXPLAIN", 0},
    {"--profile", "[=FILE]", "print kernel times; with FILE, write a trace too", "profile", "KPL_PROFILE", 0},
    {"--tools", " LIBS", "load Kokkos Tools plug-ins", "tools", "KOKKOS_TOOLS_LIBS", 0},
    {"--also-compile", " LIST", "compile for these too: cuda:sm_90,hip:gfx90a", "also_compile", "KPL_ALSO_COMPILE", 0},
    {"--dump-source", " DIR", "keep the generated source in DIR", "dump_source", "KPL_DUMP_SOURCE", 0},
    {"--cache-dir", " DIR", "keep compiled kernels in DIR", "cache_dir", "KPL_CACHE_DIR", 0},
    {"--memory-limit", " SIZE", "cap the bytes that views hold, as in 256M", "memory_limit", "KPL_MEMORY_LIMIT", 0},
    {"--clear-cache", "", "delete the compiled kernels", FLAG(clear_cache)},
    {"--info", "", "list the spaces, the compilers and the cache", FLAG(info)},
    {"--version", "", "print the version", FLAG(version)},
    {"--help", "", "print this", FLAG(help)},
    {"-i", "", "open the REPL after the script", FLAG(interactive)},
};
_Static_assert(COUNT_OF(options) <= MAX_SETTINGS, "every setting needs room");

static void print_row(const char *name, const char *value, const char *help) {
  printf("  %s%-*s%s\n", name, 22 - (int)strlen(name), value, help);
}

void print_usage(void) {
  printf("usage: %s [options] [script.lua [args]]\n\n"
         "Runs a Lua script whose C kernels run on CPUs and GPUs. With no script, on a\n"
         "terminal, it opens a REPL.\n\n",
         ON_LUAJIT ? "kpl-luajit" : "kpl");
  for (int n = 0; n < COUNT_OF(options); n++) print_row(options[n].name, options[n].value, options[n].help);
  print_row("-e", " CODE", "run this Lua code");
  print_row("-", "", "read the script from standard input");
  print_row("--", "", "end the options");
  printf("\nVariables, which the options override:\n\n");
  for (int n = 0; n < COUNT_OF(options); n++)
    if (options[n].variable) print_row(options[n].variable, "", options[n].name);
  print_row("KPL_CC", "", "the host compiler, by default cc");
  print_row("KPL_COMPILE_JOBS", "", "the most compilations in the background; 0 for none");
}

static bool refuse(const char *before, const char *word, const char *after) {
  fprintf(stderr, "kpl: %s%s%s (see --help)\n", before, word, after);
  return false;
}

static const option *find_option(const char *word) {
  const size_t length = strcspn(word, "=");
  for (int n = 0; n < COUNT_OF(options); n++)
    if (strlen(options[n].name) == length && starts_with(word, options[n].name)) return &options[n];
  return NULL;
}

static void add_setting(command_line *line, const option *option, const char *value) {
  const char **pair = line->settings;
  while (*pair && *pair != option->key) pair += 2;
  pair[0] = option->key;
  pair[1] = value;
  // The engine reads the variable first, and would refuse a bad value or load a plug-in.
  unsetenv(option->variable);
}

bool parse_command_line(command_line *line) {
  const char **chunk = line->chunks;
  int at = 1;
  while (at < line->count && line->words[at][0] == '-' && line->words[at][1] != '\0') {
    const char *word = line->words[at++];
    if (same_string(word, "--")) break;
    if (starts_with(word, "-e")) {
      if (!word[2] && at == line->count) return refuse("", word, " needs some code");
      *chunk++ = word[2] ? word + 2 : line->words[at++];
      continue;
    }
    const option *option = find_option(word);
    if (!option) return refuse("unknown option ", word, "");
    const char *equals = strchr(word, '='), *value = equals ? equals + 1 : NULL;
    if (value && !option->value[0]) return refuse("", option->name, " takes no value");
    if (!value && option->value[0] == ' ') value = at < line->count ? line->words[at++] : "";
    if (value && !value[0]) return refuse("", option->name, " needs a value");
    if (option->key)
      add_setting(line, option, value ? value : "1");
    else
      *(bool *)((char *)line + option->flag) = true;
  }
  line->script = at;
  return true;
}

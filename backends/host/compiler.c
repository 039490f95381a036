// Runs the host's C compiler, with an argument list and no shell, to turn source into a shared object.
#include "backends/host/host.h"
#include "backends/host/stacks.h"
#include "base/files.h"
#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#define NATIVE "-march=native -mprefer-vector-width=512"
#else
#define NATIVE "-mcpu=native"
#endif

static const char common_flags[] =
    "-std=gnu11 -O3 " NATIVE " -shared -fPIC -pipe -nostartfiles -fvisibility=hidden -fgnu89-inline -fno-builtin "
    "-fno-math-errno -fno-trapping-math -fno-strict-aliasing -fno-stack-protector -fsigned-char "
    "--param=unroll-jam-max-unroll=1 "
    "-Werror=implicit-function-declaration -Werror=implicit-int -Werror=int-conversion -Werror=return-type "
    "-Werror=incompatible-pointer-types -Werror=discarded-qualifiers -Wno-unknown-warning-option "
    "-Wno-unused-command-line-argument -Wl,-z,defs " STACK_FLAGS;

// With such flags a compiler links a start file that flushes denormals for the whole thread, but for -nostartfiles.
static const char *const math_flags[] = {
    [MATH_STRICT] = "-ffp-contract=off",
    [MATH_CONTRACT] = "-ffp-contract=fast",
    [MATH_FAST] = "-ffp-contract=fast -fassociative-math -freciprocal-math -fno-signed-zeros",
    [MATH_FINITE] = "-ffp-contract=fast -funsafe-math-optimizations -ffinite-math-only",
};

enum { MAX_WORDS = 128, MAX_OUTPUT = 256 << 20 };

typedef struct command {
  char *words[MAX_WORDS + 1];
  int count;
  char storage[4 * PATH_MAX], *free;
} command;

static void add_word(command *command, const char *word, size_t length) {
  if (command->count == MAX_WORDS || length >= (size_t)(command->storage + sizeof command->storage - command->free))
    return;
  command->words[command->count++] = memcpy(command->free, word, length);
  command->words[command->count] = NULL;
  command->free[length] = '\0';
  command->free += length + 1;
}

static void add_words(command *command, const char *words) {
  for (words += strspn(words, " \t"); *words; words += strspn(words, " \t")) {
    const size_t length = strcspn(words, " \t");
    add_word(command, words, length);
    words += length;
  }
}

static bool is_program(const char *path, struct stat *facts) {
  return stat(path, facts) == 0 && S_ISREG(facts->st_mode) && access(path, X_OK) == 0;
}

static bool find_program(const char *name, char path[PATH_MAX], struct stat *facts) {
  if (strchr(name, '/')) return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_program(path, facts);
  const char *folders = getenv("PATH");
  if (!folders) folders = "/usr/bin:/bin";
  for (int length; *folders; folders += length + (folders[length] == ':')) {
    length = (int)strcspn(folders, ":");
    if (length && snprintf(path, PATH_MAX, "%.*s/%s", length, folders, name) < PATH_MAX && is_program(path, facts))
      return true;
  }
  return false;
}

// The setting is a program, whose path may hold blanks; or else a program and its first arguments.
static status begin_command(const char *setting, command *command, char program[PATH_MAX], struct stat *facts,
                            error *error) {
  command->count = 0;
  command->free = command->storage;
  if (find_program(setting, program, facts))
    add_word(command, setting, strlen(setting));
  else
    add_words(command, setting);
  if (command->count && find_program(command->words[0], program, facts)) return OK;
  return FAIL(error, UNAVAILABLE, "cannot find the C compiler '%s'; install one, or name it in KPL_CC", setting);
}

static status identify(const char *setting, text *identity, error *error) {
  command command;
  char program[PATH_MAX], real[PATH_MAX];
  struct stat facts;
  TRY(begin_command(setting, &command, program, &facts, error));
  text_printf(identity, "%s (%lld bytes, stamp %lld.%09ld)", realpath(program, real) ? real : program,
              (long long)facts.st_size, (long long)facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec);
  return OK;
}

// What the native flag resolves to depends on these alone.
static void describe_processor(text *description) {
#ifdef __x86_64__
  static const unsigned leaves[][2] = {{0, 0}, {1, 0}, {7, 0}, {7, 1}, {0xd, 0}, {0x80000001, 0}};
  for (int n = 0; n < COUNT_OF(leaves); n++) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    __get_cpuid_count(leaves[n][0], leaves[n][1], &a, &b, &c, &d);
    if (leaves[n][0] == 1) b = 0;           // names the core that we happen to be on
    if (leaves[n][0] == 7) d &= 0x03c0410c; // so can the bits that are not instruction sets
    text_printf(description, " %x.%x.%x.%x", a, b, c, d);
  }
#else
  text_printf(description, " %lx.%lx ", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
  file_read("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", 1 << 16, description);
#endif
}

static void describe(const char *setting, math_mode math, text *description) {
  const char *options = strstr(setting, " -"); // not the program: where it is missing, another's binaries will do
  text_printf(description, "%s %s %s", options ? options : "", common_flags, math_flags[math]);
  describe_processor(description);
}

// The caller's environment, but with messages in plain English and temporary files in our own folder.
static char **child_environment(char *temporary) {
  size_t count = 0, kept = 0;
  while (environ && environ[count]) count++;
  char **variables = calloc(count + 3, sizeof *variables);
  if (!variables) return NULL;
  for (size_t n = 0; n < count; n++)
    if (!starts_with(environ[n], "LC_ALL=") && !starts_with(environ[n], "TMPDIR=")) variables[kept++] = environ[n];
  variables[kept++] = "LC_ALL=C";
  variables[kept] = temporary;
  return variables;
}

// Returns an errno. `ending` stays 0 if the host program reaps its own children; the output then tells.
static int spawn(const char *program, const command *command, const char *folder, const char *log, int *ending) {
  char temporary[PATH_MAX + 8];
  snprintf(temporary, sizeof temporary, "TMPDIR=%s", folder);
  char **variables = child_environment(temporary);
  if (!variables) return ENOMEM;
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  sigset_t defaults;
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGCHLD);
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, 1, 2);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t child;
  const int cause = posix_spawn(&child, program, &actions, &attributes, command->words, variables);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  free(variables);
  while (!cause && waitpid(child, ending, 0) < 0 && errno == EINTR) {}
  return cause;
}

static status compile_in(const char *folder, const char *setting, const char *flags, const char *source, text *binary,
                         text *log, error *error) {
  command command;
  char program[PATH_MAX], input[PATH_MAX], output[PATH_MAX], messages[PATH_MAX];
  struct stat facts;
  TRY(begin_command(setting, &command, program, &facts, error));
  if (!path_join(input, folder, "kernel.c") || !path_join(output, folder, "kernel.so") ||
      !path_join(messages, folder, "log") || !file_write(input, source, strlen(source)))
    return FAIL(error, IO_FAILED, "cannot write in %s: %s", folder, strerror(errno));
  add_words(&command, common_flags);
  add_words(&command, flags);
  add_word(&command, input, strlen(input));
  add_words(&command, "-lm -o");
  add_word(&command, output, strlen(output));

  int ending = 0;
  const int cause = spawn(program, &command, folder, messages, &ending);
  if (cause)
    return FAIL(error, cause == ENOMEM ? NO_MEMORY : UNAVAILABLE, "cannot start the C compiler '%s': %s", setting,
                strerror(cause));
  if (WIFSIGNALED(ending))
    return FAIL(error, UNAVAILABLE, "the C compiler '%s' was stopped: %s", setting, strsignal(WTERMSIG(ending)));
  text_truncate(log, 0);
  file_read(messages, MAX_OUTPUT, log);
  const bool made = ending == 0 && file_read(output, MAX_OUTPUT, binary);
  if (made) stacks_note_frames(text_string(log), binary);
  if (binary->failed || log->failed) return OUT_OF_MEMORY(error);
  if (made) return OK;
  return log->length ? BAD_SOURCE : FAIL(error, UNAVAILABLE, "the C compiler '%s' failed without a word", setting);
}

// Whether these bytes could start vfmaddsub or vfmsubadd on x86, or fcmla on Arm. Five of them can be read.
static bool looks_fused(const unsigned char *code) {
#if defined __x86_64__
  const bool vex = code[0] == 0xc4 && (code[1] & 0x1f) == 2, evex = code[0] == 0x62 && (code[1] & 0x0f) == 2;
  const int opcode = code[vex ? 3 : 4] & ~1;
  return (vex || evex) && (opcode == 0x96 || opcode == 0xa6 || opcode == 0xb6);
#elif defined __aarch64__
  uint32_t word;
  memcpy(&word, code, sizeof word);
  const bool neon = (word & 0xbf20e400) == 0x2e00c400 || (word & 0xbf009400) == 0x2f001000;
  const bool sve = (word & 0xff208000) == 0x64000000 || (word & 0xffa0f000) == 0x64a01000;
  return (uintptr_t)code % sizeof word == 0 && (neon || sve);
#else
  return code != NULL;
#endif
}

static bool may_be_fused(const text *binary) {
  for (size_t at = 0; at + 4 < binary->length; at++)
    if (looks_fused((const unsigned char *)binary->data + at)) return true;
  return false;
}

// gcc fuses a vectorised complex product despite -ffp-contract=off. The cure is not to vectorise, which is too slow to
// apply on a chance match of bytes, so the assembly has the last word.
static status undo_fusing(const char *folder, const char *setting, const char *source, text *binary, text *log,
                          error *error) {
  text assembly = {0};
  const status listed = compile_in(folder, setting, "-ffp-contract=off -S", source, &assembly, log, error);
  const char *lines = text_string(&assembly);
  const bool fused = strstr(lines, "\tvfmaddsub") || strstr(lines, "\tvfmsubadd") || strstr(lines, "\tfcmla");
  text_free(&assembly);
  if (listed != OK || !fused) return listed;
  text_truncate(binary, 0);
  return compile_in(folder, setting, "-ffp-contract=off -fno-tree-vectorize", source, binary, log, error);
}

static status compile(const char *setting, math_mode math, const char *source, text *binary, text *log, error *error) {
  temporary_folder folder;
  if (!folder_make_temporary(&folder))
    return FAIL(error, IO_FAILED, "cannot make a temporary folder: %s", strerror(errno));
  status result = compile_in(folder.path, setting, math_flags[math], source, binary, log, error);
  if (result == OK && math == MATH_STRICT && may_be_fused(binary))
    result = undo_fusing(folder.path, setting, source, binary, log, error);
  folder_remove(&folder);
  return result;
}

const compiler host_compiler = {.name = "host", .describe = describe, .identify = identify, .compile = compile};

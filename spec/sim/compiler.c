// The stand-in for the vendors' run-time compilers. It puts the device headers before a source and a description of
// each kernel after it, and has the host's C++ compiler make a shared object of the whole.
#include "compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct rtc_program {
  char *name, *source, *log, *image;
  size_t image_bytes;
};

// Both lists are split at spaces. -Og without block reordering keeps each call single and in source order, which is
// how the simulator tells where the lanes of a wavefront are.
static const char compile_flags[] =
    "-std=c++20 -Og -fno-reorder-blocks -fno-omit-frame-pointer -ffp-contract=off -fno-strict-aliasing -fno-math-errno "
    "-fsigned-char -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-asynchronous-unwind-tables "
    "-fno-stack-protector -fvisibility=hidden -fPIC -nostdinc -Wno-attributes -Wno-narrowing -Wno-volatile -pipe "
    "-shared -nostdlib -Wl,-Bsymbolic,-z,defs -lm -lc -lgcc";
static const char debug_flags[] = "-g -O0 -fsanitize=alignment -fsanitize-undefined-trap-on-error";

enum { MAX_OPTIONS = 128, MAX_ARGUMENTS = MAX_OPTIONS + 64, PATH_BYTES = PATH_MAX + 32 };

int rtc_create(rtc_program **out, const char *source, const char *name, int header_count) {
  if (!out) return RTC_BAD_PROGRAM;
  if (!source || !name || header_count) return RTC_BAD_INPUT;
  rtc_program *program = *out = calloc(1, sizeof *program);
  if (program && (program->name = strdup(name)) && (program->source = strdup(source))) return RTC_OK;
  rtc_destroy(out);
  return RTC_NO_MEMORY;
}

int rtc_destroy(rtc_program **handle) {
  if (!handle || !*handle) return RTC_BAD_PROGRAM;
  rtc_program *program = *handle;
  free(program->name);
  free(program->source);
  free(program->log);
  free(program->image);
  free(program);
  *handle = NULL;
  return RTC_OK;
}

static const char *after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

const char *rtc_option(int option_count, const char *const *options, const char *prefix) {
  for (int i = option_count - 1; options && i >= 0; i--)
    if (after(options[i], prefix)) return after(options[i], prefix);
  return NULL;
}

// Describes the kernel that each "// entry: NAME" line announces, and returns how many there are.
static int write_entries(FILE *file, const char *source) {
  static const char marker[] = "// entry: ";
  int count = 0;
  fputs("\n#line 1 \"<simulator>/entries\"\n", file);
  for (const char *at = strstr(source, marker); at; at = strstr(at, marker)) {
    at += strlen(marker);
    if (!after(at, "kpl_")) continue;
    const int length = (int)strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    fprintf(file, "__SIM_ENTRY(%.*s)\n", length, at);
    count++;
  }
  return count;
}

// Returns the number of kernels, or -1.
static int write_source(const rtc_program *program, int width, const char *path) {
  FILE *file = fopen(path, "we");
  if (!file) return -1;
  fprintf(file, "#define __SIM_WIDTH %d\n%s#line 1 \"%s\"\n%s", width, sim_prelude, program->name, program->source);
  const int count = write_entries(file, program->source);
  return fclose(file) == 0 ? count : -1;
}

// Returns the file's bytes, after `gap` spare ones and before a terminator. The size counts the gap.
static char *read_file(const char *path, size_t gap, size_t *bytes) {
  FILE *file = fopen(path, "rbe");
  if (!file) return NULL;
  struct stat info;
  char *data = fstat(fileno(file), &info) == 0 ? calloc(1, gap + info.st_size + 1) : NULL;
  if (data) *bytes = gap + fread(data + gap, 1, info.st_size, file);
  fclose(file);
  return data;
}

static bool run(const char **arguments, const char *log_path) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log_path, O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child;
  const int error = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error) return false;
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {}
  return status == 0;
}

static int compile_in(const char *folder, rtc_program *program, const rtc_target *target, int option_count,
                      const char *const *options) {
  char source[PATH_BYTES], object[PATH_BYTES], log[PATH_BYTES], flags[sizeof compile_flags + sizeof debug_flags];
  snprintf(source, sizeof source, "%s/module.cpp", folder);
  snprintf(object, sizeof object, "%s/module.so", folder);
  snprintf(log, sizeof log, "%s/module.log", folder);
  snprintf(flags, sizeof flags, "%s %s", compile_flags, sim_debugging() ? debug_flags : "");
  const int kernel_count = write_source(program, target->width, source);
  if (kernel_count < 0) return RTC_FAILED;

  const char *arguments[MAX_ARGUMENTS] = {"c++", source, "-o", object, target->define}, **next = arguments + 5;
  for (int i = 0; i < option_count; i++) // only macros mean the same to the host's compiler
    if (after(options[i], "-D")) *next++ = options[i];
  char *rest = NULL;
  for (char *flag = strtok_r(flags, " ", &rest); flag; flag = strtok_r(NULL, " ", &rest)) *next++ = flag;
  const bool compiled = run(arguments, log);

  size_t log_bytes;
  program->log = read_file(log, 0, &log_bytes);
  if (compiled) program->image = read_file(object, sizeof(sim_image), &program->image_bytes);
  if (!program->image) return RTC_FAILED;
  sim_image header = {SIM_IMAGE_MAGIC, "", kernel_count, program->image_bytes - sizeof header};
  snprintf(header.architecture, sizeof header.architecture, "%s", target->architecture);
  memcpy(program->image, &header, sizeof header);
  return RTC_OK;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *position) {
  (void)info, (void)type, (void)position;
  return remove(path);
}

int rtc_compile(rtc_program *program, const rtc_target *target, int option_count, const char *const *options) {
  if (!program) return RTC_BAD_PROGRAM;
  if (option_count < 0 || option_count > MAX_OPTIONS || (option_count && !options)) return RTC_BAD_INPUT;
  free(program->log);
  free(program->image);
  program->log = program->image = NULL;
  program->image_bytes = 0;

  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s/kpl-sim-XXXXXX", sim_temporary_folder());
  int result = RTC_FAILED;
  if (mkdtemp(folder)) {
    result = compile_in(folder, program, target, option_count, options);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  }
  if (result != RTC_OK && (!program->log || !*program->log)) {
    free(program->log);
    program->log = strdup("error: the simulator needs c++ on PATH and a temporary folder that it can write\n");
  }
  return result;
}

static const char *log_text(const rtc_program *program) { return program->log ? program->log : ""; }

int rtc_log_size(const rtc_program *program, size_t *bytes, int terminated) {
  if (!program) return RTC_BAD_PROGRAM;
  *bytes = strlen(log_text(program)) + terminated;
  return RTC_OK;
}

int rtc_log(const rtc_program *program, char *log, int terminated) {
  if (!program) return RTC_BAD_PROGRAM;
  for (const char *from = log_text(program); *from;) *log++ = *from++;
  if (terminated) *log = 0;
  return RTC_OK;
}

int rtc_image_size(const rtc_program *program, size_t *bytes) {
  if (!program) return RTC_BAD_PROGRAM;
  *bytes = program->image_bytes;
  return RTC_OK;
}

int rtc_image(const rtc_program *program, char *image) {
  if (!program || !program->image) return RTC_BAD_PROGRAM;
  memcpy(image, program->image, program->image_bytes);
  return RTC_OK;
}

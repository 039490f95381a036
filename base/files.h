// Whole-file reads, and writes that either happen completely or not at all. Each sets errno when it returns false.
#ifndef KPL_BASE_FILES_H
#define KPL_BASE_FILES_H

#include "base/text.h"

#include <limits.h>
#include <sys/types.h>

// Appends a regular file of at most `limit` bytes.
bool file_read(const char *path, size_t limit, text *contents);
bool file_write(const char *path, const void *bytes, size_t count);
bool write_all(int descriptor, const void *bytes, size_t count);
// The bytes read, which are fewer than `count` only at the end of the file; or -1.
ssize_t read_all(int descriptor, void *bytes, size_t count);

// `folder/name`.
bool path_join(char path[PATH_MAX], const char *folder, const char *name);
// Makes the missing parents too.
bool folder_make(const char *path, mode_t mode);

// A private folder under TMPDIR or /tmp.
typedef struct temporary_folder {
  int descriptor;
  char path[PATH_MAX];
} temporary_folder;

bool folder_make_temporary(temporary_folder *folder);
// With the files in it.
void folder_remove(const temporary_folder *folder);

// A file that takes its name only once it is whole.
typedef struct draft {
  int descriptor;
  char path[PATH_MAX], temporary[PATH_MAX]; // `temporary` is empty for a device or pipe, which is written in place
} draft;

bool draft_open(draft *draft, const char *path, mode_t mode);
// Removes the drafts of the same path that killed processes left: those that nothing has written to for a minute.
void remove_dead_drafts(const draft *draft);
// `durable` waits for the disk, so that a crash of the machine cannot leave an empty file either.
bool draft_publish(draft *draft, bool durable);
void draft_abandon(draft *draft);

// For a process that is about to be killed: removes its drafts and temporary folders. Safe in a signal handler.
void remove_unfinished_files(void);

#endif

// A program is a body with its libraries, its reducer and its policy's index names: all of a kernel's C, before any
// argument is known. The front end reads it once, to learn which arguments it would use.
#ifndef KPL_LAUNCH_PROGRAM_H
#define KPL_LAUNCH_PROGRAM_H

#include "src/launch/state.h"

typedef struct program_name {
  const char *path;
  int flags;            // as jit/front/reader.h has them
  const kpl_arg *given; // only while a launch is sorting its arguments
} program_name;

typedef struct program {
  bool binds_all;     // it could not be parsed, so every argument is bound
  bool body_has_loop; // or may have
  bool has_vector_loop;
  bool is_steady; // nothing in it can repeat, so no argument can make an item slow
  int name_count, reached_count, public_count, slot_mask;
  program_name *names;    // those that are reached come first, sorted
  kpl_name *public_names; // what kpl_launch_names() gives
  int32_t *slots;         // a hash table of places in `names`, plus one

  // For each argument of the latest launch, its place in `names`, or 0. The next mostly has them in that order too.
  uint8_t latest_places[KPL_MAX_ARGS];

  // The views of the latest launch, by argument, in the order of their addresses. The next is mostly in that order too.
  int view_count;
  uint8_t by_address[KPL_MAX_ARGS];

  // What tells the commonest programs apart without a hash.
  const kpl_reducer *reducer;
  uint32_t generation;
  int rank; // 0 for teams
} program;

// Sets `state->program`, which lives as long as the engine. The launch's body, policy and traits have been checked.
status find_program(launch_state *state);

// NULL if the program does not mention it.
static inline program_name *program_find(const program *program, const char *name) {
  for (uint32_t at = hash_name(name, strlen(name));; at++) {
    const int32_t place = program->slots[at & program->slot_mask];
    if (!place) return NULL;
    if (same_string(program->names[place - 1].path, name)) return &program->names[place - 1];
  }
}

// Whether the program mentions the struct, or one inside it, by name.
bool program_names_type(const program *program, const kpl_type *type);

#endif

// What a compiled module and the simulator share. The core includes this as C, and every module starts with it as
// C++, so it includes nothing. Raise the version in image.h whenever it changes.
#ifndef SIM_PORT_H
#define SIM_PORT_H

struct sim_index {
  unsigned x, y, z;
};

enum sim_meeting { SIM_SHUFFLE, SIM_BALLOT, SIM_MATCH, SIM_CONVERGE, SIM_ACTIVE };

enum { SIM_MAX_PARAMETERS = 160 };

// A module's window on the running thread. The simulator rewrites the indices at every switch.
struct sim_port {
  struct sim_index thread, block, block_size, grid_size;
  unsigned lane;
  // Returns how many threads voted yes.
  unsigned (*barrier)(int vote);
  // Meets the lanes in the mask. `source` is the lane that a shuffle reads.
  unsigned long long (*meet)(enum sim_meeting kind, unsigned long long mask, unsigned long long value, unsigned source);
  // Lets other warps and blocks run. `spinning` says that this thread cannot go on until they do.
  void (*pause)(int spinning);
  void (*exit)(void); // ends this thread
};

struct sim_kernel {
  void (*call)(void **parameters);
  // The module's shared memory on this host thread: the pointer to the dynamic part, and then the static variables.
  void **(*shared)(void);
  unsigned max_threads; // 0 when the kernel has no launch bounds
  unsigned parameter_count;
  unsigned parameter_bytes[SIM_MAX_PARAMETERS];
  unsigned char is_pointer[SIM_MAX_PARAMETERS];
};

#endif

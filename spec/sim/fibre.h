// Fibres: the stacks and switches that let one host thread be many device threads.
#ifndef SIM_FIBRE_H
#define SIM_FIBRE_H

#include <stddef.h>

#if defined(__x86_64__) && !defined(SIM_PORTABLE_FIBRES)
#define SIM_X86_FIBRES
typedef struct {
  void *stack_pointer;
} fibre;
#else
#include <ucontext.h>
typedef ucontext_t fibre;
#endif

// The first switch to the fibre calls `entry`, which must never return. The stack must end on a 16-byte boundary.
void fibre_prepare(fibre *self, char *stack, size_t bytes, void (*entry)(void));
void fibre_switch(fibre *from, fibre *to);

#endif

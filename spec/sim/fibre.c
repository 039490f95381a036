// The fibre switch. swapcontext makes a system call each time, which would dominate a kernel that shuffles, so x86-64
// has a switch of its own.
#include "fibre.h"

#ifdef SIM_X86_FIBRES

enum { SAVED_REGISTERS = 6 };

// It leaves by a jump, because a return would always be mispredicted.
__asm__(".pushsection .text\n"
        ".globl fibre_switch\n"
        ".hidden fibre_switch\n"
        ".type fibre_switch, @function\n"
        "fibre_switch:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov (%rsi), %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  pop %rax\n"
        "  jmp *%rax\n"
        ".size fibre_switch, . - fibre_switch\n"
        ".popsection");

void fibre_prepare(fibre *self, char *stack, size_t bytes, void (*entry)(void)) {
  size_t *top = (size_t *)(stack + bytes);
  *--top = 0; // the return address that `entry` expects, which also ends a backtrace
  *--top = (size_t)entry;
  for (int i = 0; i < SAVED_REGISTERS; i++) *--top = 0;
  self->stack_pointer = top;
}

#else

void fibre_prepare(fibre *self, char *stack, size_t bytes, void (*entry)(void)) {
  getcontext(self);
  self->uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
  self->uc_link = NULL;
  makecontext(self, entry, 0);
}

void fibre_switch(fibre *from, fibre *to) { swapcontext(from, to); }

#endif

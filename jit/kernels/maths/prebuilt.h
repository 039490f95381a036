// Lets a kernel call the engine's own build of a maths function, from jit/prebuilt/, and not compile it again. gcc
// vectorises such a call, by calling a variant whose name tells its width. Each variant here is a jump through a slot,
// which the engine fills when it loads the kernel.
// needs: maths/basis.h

#if !KPL_ON_GPU && !defined(__clang__) && defined(__x86_64__) && defined(__AVX2__) && defined(__FMA__)
#define KPL_HAS_PREBUILT 1
#else
#define KPL_HAS_PREBUILT 0
#endif

#define KPL_QUOTED(word) #word
#define KPL_QUOTE(word) KPL_QUOTED(word)
#define KPL_LABEL(name) ".globl " name "\n.hidden " name "\n" name ":\n"
#define KPL_JUMP(name, slot) "jmp *.L" name " + 8 * " #slot "(%rip)\n"

// The slots are in the order of jit/prebuilt/variants.h. The other arguments are the lanes in 16, 32 and 64 bytes.
// clang-format off
#define KPL_VARIANTS(name, few, more, most)                                                                   \
  __asm__(".pushsection .bss\n.balign 8\n.globl " name "_slots\n" name "_slots:\n.L" name ":\n.zero 32\n"     \
          ".popsection\n.pushsection .text\n"                                                                 \
          KPL_LABEL(name) KPL_JUMP(name, 0)                                                                   \
          KPL_LABEL("_ZGVbN" #few "v_" name) KPL_JUMP(name, 1)                                                \
          KPL_LABEL("_ZGVcN" #more "v_" name) KPL_LABEL("_ZGVdN" #more "v_" name) KPL_JUMP(name, 2)           \
          KPL_LABEL("_ZGVeN" #most "v_" name) KPL_JUMP(name, 3)                                               \
          ".popsection");
// clang-format on
#define KPL_VARIANTS_double(name) KPL_VARIANTS(name, 2, 4, 8)
#define KPL_VARIANTS_float(name) KPL_VARIANTS(name, 4, 8, 16)

#define KPL_DECLARE_PREBUILT(name)                                                                                  \
  KPL_C(VARIANTS)                                                                                                   \
  (KPL_QUOTE(KPL_OWN(name))) __attribute__((simd("notinbranch"), const, nothrow, leaf, visibility("hidden"))) KPL_T \
  KPL_OWN(name)(KPL_T)

// What a kernel has of <stddef.h>, <stdalign.h>, <assert.h> and <stdlib.h>.
// provides: kpl_std_offsetof kpl_std___builtin_offsetof kpl_std_alignof kpl_std_alignas kpl_std_assert kpl_std_malloc
// provides: kpl_std_free kpl_std_wchar_t kpl_std_max_align_t
// needs: builtins/std_define.h

typedef int kpl_std_wchar_t;
typedef struct {
  _Alignas(16) char kpl_bytes[32];
} kpl_std_max_align_t;

#if KPL_HAS_CUDA_LIBRARY
#define kpl_std_offsetof(T, member) ((size_t)__INTADDR__(&((T *)0)->member))
#else
#define kpl_std_offsetof __builtin_offsetof
#endif
#define kpl_std___builtin_offsetof kpl_std_offsetof
#define kpl_std_alignof _Alignof
#define kpl_std_alignas _Alignas

#define kpl_std_assert kpl_assert

#if KPL_HAS_GPU_LIBRARY
#define kpl_std_malloc ::malloc
#define kpl_std_free ::free
#else
#define kpl_std_malloc __builtin_malloc
#define kpl_std_free __builtin_free
#endif

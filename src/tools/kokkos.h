// The structs of the Kokkos Tools interface, laid out as plug-ins were compiled to expect.
#ifndef KPL_TOOLS_KOKKOS_H
#define KPL_TOOLS_KOKKOS_H

#include "kpl.h"

enum { KOKKOS_INTERFACE_VERSION = 20240906 };

typedef struct kokkos_memory {
  char name[64];
} kokkos_memory;

typedef struct kokkos_settings {
  bool requires_global_fencing, reserved[255];
} kokkos_settings;

typedef struct kokkos_actions {
  void (*fence)(uint32_t device_id);
  void (*reserved[31])(void);
} kokkos_actions;

typedef struct kokkos_info {
  kpl_tuning_type type;
  kpl_tuning_category category;
  enum { KOKKOS_SET, KOKKOS_RANGE, KOKKOS_UNBOUNDED } quantity;
  union {
    struct {
      size_t count;
      void *values; // packed: 8 bytes a number, and 64 a string
    } set;
    struct {
      kpl_tuning_datum lo, hi, step;
      bool open_below, open_above;
    } range;
  };
  void *tool_data;
} kokkos_info;

typedef struct kokkos_value {
  size_t id;
  kpl_tuning_datum value;
  kokkos_info *info;
} kokkos_value;

_Static_assert(sizeof(void *) != 8 || (sizeof(kokkos_info) == 224 && sizeof(kokkos_value) == 80), "Kokkos's layout");

#endif

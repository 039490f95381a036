// Our own declarations of what we use of HDF5, from 1.10.2 on, so that a build needs none of its headers.
#ifndef KPL_SRC_IO_LIBHDF5_H
#define KPL_SRC_IO_LIBHDF5_H

#include <stddef.h>
#include <stdint.h>

typedef int64_t hid; // any of the library's objects; negative after a failure

typedef struct hdf5_complaint {
  hid library, major, minor;
  unsigned line;
  const char *function, *file, *words;
} hdf5_complaint;

typedef int complaint_visitor(unsigned depth, const hdf5_complaint *complaint, void *data);
// The `facts` of a link begin with its kind.
typedef int name_visitor(hid place, const char *name, const void *facts, void *data);

// Our name, theirs, the result and the parameters.
// clang-format off
#define HDF5_FUNCTIONS(X) \
  X(skip_clean_up, H5dont_atexit, int, (void)) \
  X(start, H5open, int, (void)) \
  X(free, H5free_memory, int, (void *)) \
  X(get_printer, H5Eget_auto2, int, (hid, void **, void **)) \
  X(set_printer, H5Eset_auto2, int, (hid, void *, void *)) \
  X(walk_complaints, H5Ewalk2, int, (hid, int, complaint_visitor *, void *)) \
  X(release, H5Idec_ref, int, (hid)) \
  X(kind_of, H5Iget_type, int, (hid)) \
  X(file_create, H5Fcreate, hid, (const char *, unsigned, hid, hid)) \
  X(file_open, H5Fopen, hid, (const char *, unsigned, hid)) \
  X(object_open, H5Oopen, hid, (hid, const char *, hid)) \
  X(group_create, H5Gcreate2, hid, (hid, const char *, hid, hid, hid)) \
  X(list_create, H5Pcreate, hid, (hid)) \
  X(set_versions, H5Pset_libver_bounds, int, (hid, int, int)) \
  X(set_making_groups, H5Pset_create_intermediate_group, int, (hid, unsigned)) \
  X(get_layout, H5Pget_layout, int, (hid)) \
  X(get_chunk, H5Pget_chunk, int, (hid, int, int64_t *)) \
  X(count_external, H5Pget_external_count, int, (hid)) \
  X(space_create, H5Screate_simple, hid, (int, const int64_t *, const int64_t *)) \
  X(space_rank, H5Sget_simple_extent_ndims, int, (hid)) \
  X(space_extents, H5Sget_simple_extent_dims, int, (hid, int64_t *, int64_t *)) \
  X(space_size, H5Sget_simple_extent_npoints, int64_t, (hid)) \
  X(select, H5Sselect_hyperslab, int, (hid, int, const int64_t *, const int64_t *, const int64_t *, const int64_t *)) \
  X(dataset_create, H5Dcreate2, hid, (hid, const char *, hid, hid, hid, hid, hid)) \
  X(dataset_type, H5Dget_type, hid, (hid)) \
  X(dataset_space, H5Dget_space, hid, (hid)) \
  X(dataset_settings, H5Dget_create_plist, hid, (hid)) \
  X(dataset_bytes, H5Dget_storage_size, uint64_t, (hid)) \
  X(dataset_read, H5Dread, int, (hid, hid, hid, hid, hid, void *)) \
  X(dataset_write, H5Dwrite, int, (hid, hid, hid, hid, hid, const void *)) \
  X(attribute_create, H5Acreate2, hid, (hid, const char *, hid, hid, hid, hid)) \
  X(attribute_exists, H5Aexists, int, (hid, const char *)) \
  X(attribute_open, H5Aopen, hid, (hid, const char *, hid)) \
  X(attribute_type, H5Aget_type, hid, (hid)) \
  X(attribute_space, H5Aget_space, hid, (hid)) \
  X(attribute_read, H5Aread, int, (hid, hid, void *)) \
  X(attribute_write, H5Awrite, int, (hid, hid, const void *)) \
  X(visit_attributes, H5Aiterate2, int, (hid, int, int, uint64_t *, name_visitor *, void *)) \
  X(type_create, H5Tcreate, hid, (int, size_t)) \
  X(type_copy, H5Tcopy, hid, (hid)) \
  X(type_class, H5Tget_class, int, (hid)) \
  X(type_size, H5Tget_size, size_t, (hid)) \
  X(type_sign, H5Tget_sign, int, (hid)) \
  X(type_base, H5Tget_super, hid, (hid)) \
  X(type_is_varying, H5Tis_variable_str, int, (hid)) \
  X(type_pack, H5Tpack, int, (hid)) \
  X(set_size, H5Tset_size, int, (hid, size_t)) \
  X(set_charset, H5Tset_cset, int, (hid, int)) \
  X(set_bit_fields, H5Tset_fields, int, (hid, size_t, size_t, size_t, size_t, size_t)) \
  X(set_bias, H5Tset_ebias, int, (hid, size_t)) \
  X(member_add, H5Tinsert, int, (hid, const char *, size_t, hid)) \
  X(member_count, H5Tget_nmembers, int, (hid)) \
  X(member_name, H5Tget_member_name, char *, (hid, unsigned)) \
  X(member_type, H5Tget_member_type, hid, (hid, unsigned)) \
  X(enum_create, H5Tenum_create, hid, (hid)) \
  X(enum_add, H5Tenum_insert, int, (hid, const char *, const void *)) \
  X(array_create, H5Tarray_create2, hid, (hid, unsigned, const int64_t *)) \
  X(array_rank, H5Tget_array_ndims, int, (hid)) \
  X(array_extents, H5Tget_array_dims2, int, (hid, int64_t *))

// From 1.12 on, its name is H5Lvisit2.
#define HDF5_VISIT(X) X(visit_links, H5Lvisit, int, (hid, int, int, name_visitor *, void *))

// Variables that hold the library's own objects: our name and theirs.
#define HDF5_OBJECTS(X) \
  X(int8, H5T_NATIVE_INT8_g) X(int16, H5T_NATIVE_INT16_g) X(int32, H5T_NATIVE_INT32_g) X(int64, H5T_NATIVE_INT64_g) \
  X(uint8, H5T_NATIVE_UINT8_g) X(uint16, H5T_NATIVE_UINT16_g) X(uint32, H5T_NATIVE_UINT32_g) \
  X(uint64, H5T_NATIVE_UINT64_g) X(float32, H5T_NATIVE_FLOAT_g) X(float64, H5T_NATIVE_DOUBLE_g) X(string, H5T_C_S1_g) \
  X(file_access, H5P_CLS_FILE_ACCESS_ID_g) X(link_creation, H5P_CLS_LINK_CREATE_ID_g)

// Our name, the value, and their name.
#define HDF5_CONSTANTS(X) \
  X(HDF5_DEFAULT, 0, H5P_DEFAULT) \
  X(HDF5_WHOLE, 0, H5S_ALL) \
  X(HDF5_READ, 0, H5F_ACC_RDONLY) \
  X(HDF5_TRUNCATE, 2, H5F_ACC_TRUNC) \
  X(HDF5_VERSION_1_8, 1, H5F_LIBVER_V18) \
  X(HDF5_INNERMOST_FIRST, 0, H5E_WALK_UPWARD) \
  X(HDF5_BY_NAME, 0, H5_INDEX_NAME) \
  X(HDF5_ASCENDING, 0, H5_ITER_INC) \
  X(HDF5_HARD_LINK, 0, H5L_TYPE_HARD) \
  X(HDF5_DATASET, 5, H5I_DATASET) \
  X(HDF5_CONTIGUOUS, 1, H5D_CONTIGUOUS) \
  X(HDF5_CHUNKED, 2, H5D_CHUNKED) \
  X(HDF5_SELECT_SET, 0, H5S_SELECT_SET) \
  X(HDF5_MAX_RANK, 32, H5S_MAX_RANK) \
  X(HDF5_INTEGER, 0, H5T_INTEGER) \
  X(HDF5_FLOAT, 1, H5T_FLOAT) \
  X(HDF5_STRING, 3, H5T_STRING) \
  X(HDF5_COMPOUND, 6, H5T_COMPOUND) \
  X(HDF5_ENUM, 8, H5T_ENUM) \
  X(HDF5_ARRAY, 10, H5T_ARRAY) \
  X(HDF5_UNSIGNED, 0, H5T_SGN_NONE) \
  X(HDF5_UTF8, 1, H5T_CSET_UTF8)
// clang-format on

#endif

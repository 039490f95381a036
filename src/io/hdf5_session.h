// One use of the HDF5 library, which keeps the objects that it opens and the first failure.
//
// The library refuses an object that it failed to make. So a run of calls, each inside `kept` or `called`, needs only
// one test of `failure`, before its results are trusted.
#ifndef KPL_SRC_IO_HDF5_SESSION_H
#define KPL_SRC_IO_HDF5_SESSION_H

#include "src/io/io.h"
#include "src/io/libhdf5.h"

enum { HDF5_CONSTANTS(LIBRARY_CONSTANT) };

#define HDF5_OBJECT(name, symbol) const hid *name; // NOLINT(bugprone-macro-parentheses)
extern struct hdf5_functions {
  HDF5_FUNCTIONS(LIBRARY_MEMBER)
  HDF5_OBJECTS(HDF5_OBJECT)
  HDF5_VISIT(LIBRARY_MEMBER)
} hdf5;

// The attribute that holds a dataset's begins.
#define BEGINS_ATTRIBUTE "kpl_begins"

typedef struct hdf5_session {
  kpl_engine *engine;
  status failure;
  arena arena;
  ARRAY(hid) objects;
  void *printer, *printer_data; // of errors, as the process had them
} hdf5_session;

status hdf5_begin(kpl_engine *engine, hdf5_session *session);
// Closes everything. Returns `result`, or else the failure.
status hdf5_end(hdf5_session *session, status result);

// Both return what they are given.
hid kept(hdf5_session *session, hid object);
int called(hdf5_session *session, int result);
// Closes all but the first `count` objects.
void close_objects(hdf5_session *session, int count);

// Between the present piece of a dataset and a packed buffer, whose elements are of the `type` in memory.
status hdf5_move_piece(hdf5_session *session, hid dataset, hid type, const pieces *pieces, void *buffer, bool saving);

// In hdf5_types.c: one of our types as it lies in memory, and the type of ours that holds a stored one.
hid hdf5_type_of(hdf5_session *session, const kpl_type *type);
status type_of_hdf5(hdf5_session *session, hid stored, const kpl_type **type);

#endif

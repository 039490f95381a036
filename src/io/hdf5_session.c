#include "src/io/hdf5_session.h"

#include <dlfcn.h>
#include <pthread.h>

struct hdf5_functions hdf5;

#define OBJECT_SYMBOL(name, symbol) #symbol,
library hdf5_library = {
    .title = "HDF5",
    .files = (const char *const[]){"libhdf5.so.320", "libhdf5_serial.so.310", "libhdf5.so.310", "libhdf5_serial.so.200",
                                   "libhdf5.so.200", "libhdf5_serial.so.103", "libhdf5.so.103", NULL},
    .symbols = (const char *const[]){HDF5_FUNCTIONS(LIBRARY_SYMBOL) HDF5_OBJECTS(OBJECT_SYMBOL) NULL},
    .functions = &hdf5,
    .package = "Debian's libhdf5-dev, or the like",
};

// Most builds of HDF5 are for one thread at a time. A listener may start a session inside another.
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

status hdf5_begin(kpl_engine *engine, hdf5_session *session) {
  TRY(library_open(&hdf5_library, &engine->error));
  *session = (hdf5_session){.engine = engine};
  pthread_mutex_lock(&lock);
  void *visit = dlsym(hdf5_library.handle, "H5Lvisit2");
  if (!visit) visit = dlsym(hdf5_library.handle, "H5Lvisit");
  memcpy(&hdf5.visit_links, &visit, sizeof visit);
  hdf5.skip_clean_up(); // at exit, where it would crash on a file that a full disk had kept from closing
  hdf5.start();
  hdf5.get_printer(HDF5_DEFAULT, &session->printer, &session->printer_data);
  hdf5.set_printer(HDF5_DEFAULT, NULL, NULL);
  return OK;
}

status hdf5_end(hdf5_session *session, status result) {
  if (result != OK) session->failure = result;
  close_objects(session, 0);
  arena_free(&session->arena);
  hdf5.set_printer(HDF5_DEFAULT, session->printer, session->printer_data);
  pthread_mutex_unlock(&lock);
  return session->failure;
}

// A failed read or write lists a dozen facts, of which only the system's message is of use.
static int note_cause(unsigned depth, const hdf5_complaint *complaint, void *error) {
  static const char lead[] = "error message = '";
  const char *system = strstr(complaint->words, lead);
  if (depth == 0 && system)
    error_write(error, "%.*s", (int)strcspn(system + strlen(lead), "'"), system + strlen(lead));
  else if (depth == 0)
    error_write(error, "HDF5 says: %s", complaint->words);
  return 0;
}

int called(hdf5_session *session, int result) {
  if (result >= 0 || session->failure != OK) return result;
  session->failure = FAIL_IO(session->engine, "HDF5 failed");
  hdf5.walk_complaints(HDF5_DEFAULT, HDF5_INNERMOST_FIRST, note_cause, &session->engine->error);
  return result;
}

hid kept(hdf5_session *session, hid object) {
  if (object < 0) return called(session, -1);
  PUSH(&session->arena, &session->objects, object);
  if (!session->arena.failed) return object;
  hdf5.release(object);
  session->failure = NO_MEMORY_IN(session->engine);
  return -1;
}

void close_objects(hdf5_session *session, int count) {
  while (session->objects.count > count)
    called(session, hdf5.release(session->objects.items[--session->objects.count]));
}

status hdf5_move_piece(hdf5_session *session, hid dataset, hid type, const pieces *pieces, void *buffer, bool saving) {
  const int mark = session->objects.count;
  const hid in_memory = kept(session, hdf5.space_create(pieces->rank, pieces->count, NULL));
  const hid in_file = kept(session, hdf5.dataset_space(dataset));
  if (pieces->rank) called(session, hdf5.select(in_file, HDF5_SELECT_SET, pieces->start, NULL, pieces->count, NULL));
  if (session->failure == OK)
    called(session, saving ? hdf5.dataset_write(dataset, type, in_memory, in_file, HDF5_DEFAULT, buffer)
                           : hdf5.dataset_read(dataset, type, in_memory, in_file, HDF5_DEFAULT, buffer));
  close_objects(session, mark);
  return session->failure;
}

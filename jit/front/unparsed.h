// What can be told of code that the parser has given up on: which arguments and built-ins it may use.
#ifndef KPL_JIT_FRONT_UNPARSED_H
#define KPL_JIT_FRONT_UNPARSED_H

#include "jit/front/reader.h"

void list_unparsed_words(reader *reader);

#endif

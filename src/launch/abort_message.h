// Puts the format and the values of a kpl_abort together.
#ifndef KPL_SRC_LAUNCH_ABORT_MESSAGE_H
#define KPL_SRC_LAUNCH_ABORT_MESSAGE_H

#include "src/launch/command.h"

void put_abort_message(const kpl_fault *fault, text *words);

#endif

// The colours of a heat map, in a picture or a terminal.
#ifndef KPL_LUA_BINDING_COLOURS_H
#define KPL_LUA_BINDING_COLOURS_H

#include <stdint.h>

// `t` goes from 0 to 1.
void heat_colour(double t, uint8_t rgba[4]);

#endif

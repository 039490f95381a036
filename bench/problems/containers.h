// Inputs and answers for the scatters and the hash map.
#pragma once

#include "basics.h"

// Where item i is scattered to.
SHARED int32_t place_of(int64_t i, uint32_t places) { return noise(i) % places; }

// A scatter is checked by weighing its places: the weighted sum is the same over the items as over the places.
SHARED double weight_of(int64_t place) { return residue(noise(place)); }

// The map holds wave(i) under this key, for each i below its count.
SHARED int64_t key_of(int64_t i) { return (int64_t)noise(i) * 1000003; }

// The number of the key that look-up i asks for. Half of them, in no order, are not in the map.
SHARED int64_t sought(int64_t i, uint32_t count) { return noise(i) % (2 * count); }

// What look-up i finds, or 0.
SHARED double found_value(int64_t i, uint32_t count) { return sought(i, count) < count ? wave(sought(i, count)) : 0; }

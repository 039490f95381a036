// Inputs and answers for the rows on library algorithms.
#pragma once

#include "basics.h"

// The sum of the wave over a run.
SHARED double run_total(int64_t run, int64_t runs) {
  return wave_sum(run_start(run + 1, runs)) - wave_sum(run_start(run, runs));
}

// A wave whose peaks rise by 1 each period.
SHARED double rising_wave(int64_t i) { return wave(i) + i / period; }

// The largest of rising_wave over [0, i].
SHARED double highest_so_far(int64_t i) {
  return i < period ? rising_wave(i) : fmax(rising_wave(i), rising_wave(i - i % period - 1));
}

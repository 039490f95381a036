// European options under Black and Scholes's model.
#pragma once

#include "basics.h"

#define INTEREST 0.03125
#define VOLATILITY 0.3125

// Each is exact in single precision.
SHARED double spot_price(int64_t i) { return 5 + noise(3 * i) % 3200 / 128.0; }
SHARED double strike_price(int64_t i) { return 1 + noise(3 * i + 1) % 3200 / 32.0; }
SHARED double years_left(int64_t i) { return 0.25 + noise(3 * i + 2) % 2500 / 256.0; }

// The price of a call, for a side of 1, or of a put, for -1.
SHARED double option_price(int64_t i, int side) {
  const double years = years_left(i), spread = VOLATILITY * sqrt(2 * years);
  const double paid = strike_price(i) * exp(-INTEREST * years), lead = log(spot_price(i) / paid) / spread;
  return (spot_price(i) * (side + erf(lead + spread / 4)) - paid * (side + erf(lead - spread / 4))) / 2;
}

// Whether a price is right, but for its type's rounding.
SHARED bool is_fair(double price, int64_t i, int side, bool is_float) {
  return fabs(price - option_price(i, side)) < (is_float ? 1e-4 : 1e-12);
}

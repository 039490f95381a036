// Black-Scholes, with the peer's own exp, log and erfc.
#pragma once

#include "../../problems/maths.h"

namespace {

template <class T> struct Options {
  const T *spot, *strike, *years;
  T *call, *put;
  T interest, volatility;
};

template <class T> INLINED void price_option(const Options<T> &options, int64_t i) {
  const T s = options.spot[i], k = options.strike[i], years = options.years[i];
  const T interest = options.interest, volatility = options.volatility;
  const T spread = volatility * std::sqrt(years), paid = k * std::exp(-interest * years);
  const T d1 = (std::log(s / k) + (interest + volatility * volatility / 2) * years) / spread, d2 = d1 - spread;
  const T price = (s * std::erfc(d1 * T(-M_SQRT1_2)) - paid * std::erfc(d2 * T(-M_SQRT1_2))) / 2;
  options.call[i] = price;
  options.put[i] = price - s + paid;
}

// `calls` is the array that `options` writes.
template <class T> double time_black_scholes(const Array<T> &calls, Options<T> options);

template <class T> void black_scholes(const Sizes &size) {
  const int64_t n = size.items();
  const auto spot_of = FORMULA { return spot_price(i); };
  const auto strike_of = FORMULA { return strike_price(i); };
  const auto years_of = FORMULA { return years_left(i); };
  const Array<T> spot(n, spot_of), strike(n, strike_of), years(n, years_of), calls(n), puts(n);
  T *call = calls.data(), *put = puts.data();
  const double seconds =
      time_black_scholes(calls, Options<T>{spot.data(), strike.data(), years.data(), call, put, INTEREST, VOLATILITY});
  const auto is_wrong = FORMULA {
    return !is_fair(call[i], i, 1, sizeof(T) == 4) || !is_fair(put[i], i, -1, sizeof(T) == 4);
  };
  const auto both = FORMULA { return double(call[i]) + put[i]; };
  check_value(total(n, is_wrong), 0);
  report(hand_written, seconds, total(n, both));
}

} // namespace

Rows maths_rows() {
  return {{"black_scholes_f64", black_scholes<double>}, {"black_scholes_f32", black_scholes<float>}};
}

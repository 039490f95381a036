// The colour map that kpl.io.save_png and kpl.plot share.
#include "lua/binding/colours.h"

#include <math.h>

static uint8_t srgb_byte(double linear) {
  linear = fmin(fmax(linear, 0), 1);
  return (uint8_t)lround(255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055));
}

// A path through the Oklab colour space, from near black by way of purple, red and orange to pale yellow. Its lightness
// rises evenly, so equal steps in value look equal, also in grey.
void heat_colour(double t, uint8_t rgba[4]) {
  const double lightness = 0.2 + 0.77 * t, chroma = 0.05 + 0.03 * t + 0.44 * t * (1 - t);
  const double hue = (280 + 185 * t) * M_PI / 180, a = chroma * cos(hue), b = chroma * sin(hue);
  const double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  rgba[0] = srgb_byte(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s);
  rgba[1] = srgb_byte(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s);
  rgba[2] = srgb_byte(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s);
  rgba[3] = 255;
}

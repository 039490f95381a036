#!/bin/sh
# The host compiler with its optimiser off, which takes half the time. kpl puts its own -O3 after any flag in `cc`.
exec ${KPL_CC:-cc} "$@" -O0

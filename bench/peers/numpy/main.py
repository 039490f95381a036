"""The NumPy peer. Its command line and output are described in lib/programs.lua."""

import os
import sys

sys.dont_write_bytecode = True
sys.path.append(os.path.join(os.path.dirname(__file__), "..", "rows"))
import numpy
import views

for row in sys.argv[6:]:
    print(f"begin\t{row}\nwait", flush=True)
    sys.stdin.readline()
    if row in views.ROWS:
        views.run(row, "NumPy", numpy, lambda: None)
print("done")

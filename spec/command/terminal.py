"""Runs a program on a pseudo-terminal, and talks to it: terminal.py [AWAIT SEND]... -- PROGRAM [WORD]...

It waits for each AWAIT to appear after the one before, and then types SEND. At the end it prints all that the program
wrote, and exits with the program's status; or with 99, if something did not appear.
"""

import fcntl
import os
import pty
import select
import signal
import struct
import sys
import termios

split = sys.argv.index("--")
steps, program = [os.fsencode(word) for word in sys.argv[1:split]], sys.argv[split + 1 :]
child, terminal = pty.fork()
if child == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 100, 0, 0))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execvp(program[0], program)

transcript = b""


def read_more():
    """False once the program has closed the terminal."""
    global transcript
    if not select.select([terminal], [], [], 60)[0]:
        give_up("the program is silent")
    try:
        more = os.read(terminal, 65536)
    except OSError:
        return False
    transcript += more
    return bool(more)


def finish(status):
    sys.stdout.buffer.write(transcript.replace(b"\r\n", b"\n"))
    sys.exit(status)


def give_up(why):
    os.kill(child, signal.SIGKILL)
    print(why, "while awaiting", awaited, file=sys.stderr)
    finish(99)


seen, awaited = 0, b""
for awaited, keys in zip(steps[::2], steps[1::2]):
    while transcript.find(awaited, seen) < 0:
        if not read_more():
            give_up("the program ended")
    seen = transcript.find(awaited, seen) + len(awaited)
    # A line editor draws its prompt before it takes the terminal over, and would lose what is typed between the two.
    while select.select([terminal], [], [], 0.05)[0] and read_more():
        pass
    os.write(terminal, keys)
awaited = b"its end"
while read_more():
    pass
finish(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) % 256)

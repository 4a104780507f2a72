"""The `mcsim` command."""

import ctypes
import os
import signal
import sys

from ._library import library, offer_compilers


def main() -> int:
    offer_compilers()
    # As a program would find them. Python has set its own.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    words = [b"mcsim", *map(os.fsencode, sys.argv[1:])]
    return int(library().mcsim_main(len(words), (ctypes.c_char_p * len(words))(*words)))


if __name__ == "__main__":
    sys.exit(main())

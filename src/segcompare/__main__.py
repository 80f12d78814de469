"""The process around the commands."""

import gc
import os
import signal
import sys


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin while NumPy loads.
    gc.set_threshold(200_000)  # Imports make many objects and no garbage.
    sys.setswitchinterval(0.0005)  # The threads need the interpreter often, and only briefly.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # Unwinding removes partial output.
    try:
        from segcompare.cli.main import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        print("error: interrupted", file=sys.stderr)
        code = 128 + signal.SIGINT
    gc.freeze()  # This spares the collector a last pass over those objects.
    sys.exit(code)


if __name__ == "__main__":
    main()

"""The process around the commands."""

import gc
import os
import signal
import sys

_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # Its idle threads spin while NumPy loads.
    # NumPy and Polars would add these as they load. By then files are being read ahead, and the C library can crash
    # if a variable is added while another thread looks one up.
    "OPENBLAS_MAIN_FREE": "1",
    "GOTOBLAS_MAIN_FREE": "1",
    "_RJEM_MALLOC_CONF": "",
}


def main() -> None:
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    gc.set_threshold(200_000)  # Imports make many objects and no garbage.
    sys.setswitchinterval(0.0005)  # The threads that read ahead need the interpreter often, and only briefly.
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

"""The `airflow` command, with less time spent looking for garbage among the millions of objects that it keeps."""

import atexit
import gc
import runpy

if __name__ == "__main__":
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    runpy.run_module("airflow", run_name="__main__", alter_sys=True)

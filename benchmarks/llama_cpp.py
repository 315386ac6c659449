"""A real llama-server, by default on the weights of the default model."""

import socket
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path

import httpx

from benchmarks.gguf_file import MODEL, write_gguf


@contextmanager
def llama_server(*options, model=MODEL):
    """Its address. `llama-server` must be on the PATH."""
    with tempfile.TemporaryDirectory() as scratch, socket.socket() as free:
        # A command that is started later would count this process's peak of memory as its own.
        with ProcessPoolExecutor(1, get_context("fork")) as apart:
            weights = apart.submit(write_gguf, Path(scratch, "model.gguf"), model).result()
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
        free.close()
        command = ["llama-server", "-m", weights, "--port", port, *options]
        process = subprocess.Popen(map(str, command), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            while not _is_ready(address := f"http://127.0.0.1:{port}"):
                assert process.poll() is None, "llama-server ended"
                time.sleep(0.2)
            yield address
        finally:
            process.kill()
            process.wait()


def _is_ready(address):
    with suppress(httpx.TransportError):
        return httpx.get(f"{address}/health").is_success

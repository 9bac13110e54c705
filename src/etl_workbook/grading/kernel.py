"""A fresh kernel in a sandbox, which runs code under limits of time, memory and output."""

import ast
import contextlib
import json
import queue
import subprocess
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from etl_workbook.grading.process_tree import ProcessTree
from etl_workbook.grading.sandbox import Sandbox
from etl_workbook.publishing.execution import OwnKernel

START_SECONDS = 300
GRACE_SECONDS = 3  # for an interrupted cell to stop, before its kernel is ended
POLL_SECONDS = 0.25
OUTPUT_MB = 20  # a cell
GRADER = "__import__('importlib').import_module('etl_workbook.grading.inside').grader"


class KernelLost(Exception):
    """The kernel cannot be used any more. The message completes "The cell ..."."""


class GraderFailed(Exception):
    """Our own code in the kernel raised an error."""


@dataclass
class Reply:
    content: dict[str, Any]
    stopped: str  # why it was interrupted, if it was


class Kernel:
    def __init__(self, manager: OwnKernel, tree: ProcessTree, memory_mb: int) -> None:
        self._manager, self._tree, self._memory_mb = manager, tree, memory_mb
        self.client = manager.client()

    async def run_cell(self, source: str, seconds: float) -> str:
        """What went wrong, or nothing."""
        reply = await self._execute(source, seconds)
        if reply.content["status"] == "ok":
            return reply.stopped
        if reply.content.get("ename") == "StdinNotImplementedError":
            return "called input(), and nobody is there to type during grading"
        return reply.stopped or f"raised {reply.content.get('ename')}: {reply.content.get('evalue')}"

    async def ask(self, method: str, *arguments: Any, seconds: float = START_SECONDS) -> Any:
        """Call a method of the grader in `inside`. Its answer comes with the reply, not among the outputs."""
        call = f"__import__('json').dumps({GRADER}.{method}(*{arguments!r}))"
        reply = await self._execute("", seconds, silent=True, user_expressions={"answer": call})
        if reply.stopped:
            raise KernelLost(reply.stopped)
        answer = reply.content.get("user_expressions", {}).get("answer", reply.content)
        if "data" not in answer:
            raise GraderFailed(f"{answer.get('ename')}: {answer.get('evalue')}")
        return json.loads(ast.literal_eval(answer["data"]["text/plain"]))

    async def _execute(self, code: str, seconds: float, **options: Any) -> Reply:
        request = self.client.execute(code, allow_stdin=False, stop_on_error=False, **options)
        deadline, output, stopped = time.monotonic() + seconds, 0, ""
        while (content := await self._reply_to(request)) is None:
            self._require_memory()
            output += await self._discard_output()
            if not await self._manager.is_alive():
                raise KernelLost("ended the kernel")
            late = time.monotonic() > deadline
            if stopped and late:
                raise KernelLost(stopped)
            if not stopped and (late or output > OUTPUT_MB * 1e6):
                stopped = "was stopped " + (f"after {seconds:g} seconds" if late else f"at {OUTPUT_MB} MB of output")
                deadline = time.monotonic() + GRACE_SECONDS
                await self._manager.interrupt_kernel()
        await self._discard_output()
        self._require_memory()
        return Reply(content, stopped)

    async def _reply_to(self, request: str) -> dict[str, Any] | None:
        with contextlib.suppress(queue.Empty):
            message = await self.client.get_shell_msg(timeout=POLL_SECONDS)
            if message["parent_header"].get("msg_id") == request:
                return message["content"]
        return None

    def _require_memory(self) -> None:
        if self._tree.megabytes() > self._memory_mb:
            raise KernelLost(f"used more than {self._memory_mb} MB of memory")

    async def _discard_output(self) -> int:
        """How many bytes there were. They are not even decoded."""
        socket: Any = self.client.iopub_channel.socket
        size, until = 0, time.monotonic() + POLL_SECONDS
        while time.monotonic() < until and await socket.poll(0):
            size += sum(map(len, await socket.recv_multipart(copy=False)))
        return size


@contextlib.asynccontextmanager
async def fresh_kernel(sandbox: Sandbox, memory_mb: int) -> AsyncIterator[Kernel]:
    async with contextlib.AsyncExitStack() as stack:
        manager: Any = OwnKernel()
        stack.callback(manager.cleanup_ipc_files)  # Ctrl-C can cancel the shutdown that would remove them
        await manager.start_kernel(
            env=sandbox.environment,
            cwd=sandbox.folder,
            extra_arguments=["--HistoryManager.enabled=False"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        stack.push_async_callback(manager.shutdown_kernel, now=True)
        tree = ProcessTree(manager.provisioner.pid, sandbox.environment["WORKBOOK_HOME"])
        stack.callback(tree.end)
        kernel = Kernel(manager, tree, memory_mb)
        # No heartbeat: the process itself says whether it lives, and requests wait until it is ready.
        kernel.client.start_channels(stdin=False, hb=False, control=False)
        stack.callback(kernel.client.stop_channels)
        yield kernel

"""`newsdedup`, with a trap at each step of both commits. The product itself has no hooks for tests.

The file named by TRAP_FILE holds a step and an action. The trap springs once, and removes the file.
"""

import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

TRAP = Path(os.environ["TRAP_FILE"])
SIGNALS = {"kill": signal.SIGKILL, "freeze": signal.SIGSTOP}


def reach(step):
    with suppress(FileNotFoundError):
        armed, action = TRAP.read_text().split()
        if armed == step:
            TRAP.unlink()
            if action == "hang":
                threading.Event().wait()
            if action == "raise":
                raise RuntimeError(f"planted at {step}")
            if action in SIGNALS:
                os.kill(os.getpid(), SIGNALS[action])
            return True
    return False


def surround(owner, method, before=None, after=None, when=lambda *_: True):
    original = getattr(owner, method)

    def wrapper(*arguments):
        counts = when(*arguments)
        counts and reach(before)
        result = original(*arguments)
        counts and reach(after)
        return result

    setattr(owner, method, wrapper)


def lose_deliveries():
    """Faust clears its queues round every rebalance. This does so on request."""
    from streams.stage import Stage

    agent = Stage.agent

    async def leaky(stage, stream):
        async for delivery in stream:
            if not (any(run.records for run in delivery.runs) and reach(f"{stage.name}-queue")):
                yield delivery

    Stage.agent = lambda stage, stream: agent(stage, leaky(stage, stream))


def main():
    from newsdedup.cli.main import main
    from streams.clients import Sender
    from streams.intake import Intake

    lose_deliveries()
    surround(
        Intake, "_pass_on", "intake-read", "intake-sent", lambda _, runs, __: any(r.records for r in runs)
    )
    surround(Sender, "flush", "sending", "flushed", lambda sender: len(sender.producer) > 1)
    if "intake" not in sys.argv:
        from streams.commit import Writer
        from streams.shard import Shard
        from streams.table import Store
        from streams.takeover import Takeover

        surround(Writer, "commit", "decided", "applied", lambda _, outputs, __: outputs)
        surround(Store, "apply", "committed", when=lambda *_: sys._getframe(2).f_code.co_name == "commit")
        surround(Takeover, "_apply", after="following")
        surround(Shard, "__init__", "fenced")
    sys.exit(main())


main()

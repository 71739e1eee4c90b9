"""A quick part of `make conformance`."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from . import session
from .side import ENGINES

ROOT = Path(__file__).resolve().parent.parent.parent

QUICK = {
    "glibc": """
        tst-atfork1 tst-barrier[1-3] tst-basic[1-6] tst-cancel-self* tst-cancel[1-46-9]
        tst-cancel1[0-5] tst-cancel2[04] tst-cancelx[24] tst-cleanup[0-3] tst-cleanupx[01]
        tst-cnd-* tst-cond[1-8] tst-context1 tst-detach1 tst-exec[1-5] tst-exit[1-3] tst-flock[12]
        tst-fork[1-4] tst-getpid3 tst-join[1-6] tst-key[1-4] tst-kill[1-6] tst-minstack-*
        tst-mutex[1-69] tst-mutexpi[1-4] tst-once[1-5] tst-pt-tls[12] tst-pt-vfork1 tst-raise1
        tst-robust[1-7] tst-robustpi[1-3] tst-rwlock[1-5] tst-sem[1-9] tst-setgetname
        tst-setuid[1-3] tst-signal[1-8] tst-stdio[12] tst-thread_local1 tst-tls3 tst-tsd[1-6]
        tst-unwind-thread
    """,
    "cpython": """
        test_threading.BarrierTests.* test_threading.ConditionTests.* test_threading.LockTests.*
        test_threading.ThreadJoinOnShutdown.* test_threading.ThreadTests.*fork*
        test_socket.BasicTCPTest.* test_socket.BasicUDPTest.* test_socket.Interrupted*
        test_socket.NonBlockingTCPTests.* test_socket.RecvmsgSCMRightsStreamTest.*
        test_socket.SendmsgTCPTest.* test_socket.TCPTimeoutTest.*
        test_signal.PendingSignalsTests.* test_signal.RaiseSignalTest.*
        test_signal.WakeupSocketSignalTests.*
    """,
}


ON_ENGINES = """
    test_asyncio.test_streams.StreamTests.test_start_server test_socket.BasicTCPTest.*
    test_asyncio.test_events.EPollEventLoopTests.test_create_connection
"""


def conformance(suite, globs, *options):
    if refusal := session.refusal():
        pytest.skip(refusal)
    command = [sys.executable, "-m", "tests.suites", f"{suite}:{','.join(globs.split())}", *options]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


@pytest.mark.timeout(900)
@pytest.mark.parametrize("suite", QUICK)
def test_outcomes_on_carriers_are_the_native_ones(suite):
    assert "does not build" not in conformance(suite, QUICK[suite], "--side=threads")


@pytest.mark.timeout(900)
def test_outcomes_on_each_engine_are_the_native_ones():
    printed = conformance("cpython", ON_ENGINES, *(f"--side={engine}" for engine in ENGINES))
    assert len(re.findall(r"fast path: [1-9][\d,]* held", printed)) == len(ENGINES)

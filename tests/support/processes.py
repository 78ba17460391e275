"""Programs on loopback that a test may stop, kill and restart."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

HOST = "127.0.0.1"

_ports_given = set()


def free_port():
    """A port not given out before: one that belongs to a killed server only looks free."""
    while True:
        with socket.create_server((HOST, 0)) as probe:
            port = probe.getsockname()[1]
        if port not in _ports_given:
            _ports_given.add(port)
            return port


def wait_until(predicate, timeout, what):
    """Return the predicate's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := predicate()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(0.1)
    return value


def _is_dead(process):
    # An orphan stays a zombie for good in a container whose first process reaps nothing.
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Process:
    """A program and its descendants. `env` adds to this process's environment."""

    start_timeout = 60
    stop_signal = signal.SIGTERM

    def __init__(self, name, command, env, folder, **popen_options):
        self.name, self.command, self.env = name, command, env
        self.log_file = Path(folder) / f"{name}.log"
        self.log_file.parent.mkdir(parents=True, exist_ok=True)
        self._popen_options = popen_options
        self._popen = None
        self._log_start = 0

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def running(self):
        return self._popen is not None and self._popen.poll() is None

    @property
    def pid(self):
        return self._popen.pid

    @property
    def returncode(self):
        return self._popen.returncode

    def ready(self):
        return True

    def log(self):
        """The output since the last start, so that an earlier run cannot pass for this one."""
        return self.log_file.read_bytes()[self._log_start :].decode(errors="replace")

    def start(self):
        if self.running:
            raise RuntimeError(f"{self.name} is already running")
        self.kill()  # Children of a run that crashed may still hold the port.
        with self.log_file.open("ab") as log:
            self._log_start = log.tell()
            self._popen = subprocess.Popen(
                self.command,
                env={**os.environ, **(self.env or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._popen_options,
            )
        try:
            wait_until(self._started, self.start_timeout, f"{self.name} to be ready")
        except BaseException as error:  # Ctrl-C does not reach another session.
            self.kill()
            error.add_note(f"The end of {self.log_file}:\n{self.log()[-4000:]}")
            raise
        return self

    def signal(self, sig):
        """Signal the descendants too, so that SIGSTOP freezes the whole server."""
        for process in self._family():
            with suppress(psutil.NoSuchProcess):
                process.send_signal(sig)

    def kill(self):
        if self._popen is None:
            return
        self.signal(signal.SIGSTOP)  # No child may be forked between the listing and the kill.
        family = self._family()
        self.signal(signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.killpg(self._popen.pid, signal.SIGKILL)
        self._popen.wait()
        self._popen = None
        wait_until(lambda: all(map(_is_dead, family)), 30, f"{self.name} to die")

    def stop(self, timeout=15):
        if self.running:
            self._popen.send_signal(self.stop_signal)
            with suppress(subprocess.TimeoutExpired):
                self._popen.wait(timeout)
        self.kill()

    def trainers(self):
        return [each for each in self._family() if _runs(each, "quizwright.training.trainer")]

    def _started(self):
        if not self.running:
            raise RuntimeError(f"{self.name} exited with {self._popen.returncode}")
        return self.ready()

    def _family(self):
        """Youngest first. The process group is not enough: PostgreSQL's backends leave it."""
        if not self.running:
            return []
        leader = psutil.Process(self._popen.pid)
        return [*reversed(leader.children(recursive=True)), leader]


def _runs(process, module):
    with suppress(psutil.NoSuchProcess):
        return module in process.cmdline()


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")

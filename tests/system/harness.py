"""What the system tests share: the built programs, free ports, daemons that always end, and patient waits."""
import contextlib
import json
import os
import random
import signal
import socket
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Optional, Sequence, TypeVar

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ODDOUT_BUILD", ROOT / "build")).resolve()
DATA = Path(os.environ.get("ODDOUT_DATA", ROOT.parent / "shared" / "data")).resolve()
PATIENCE_S = 60.0

Event = dict[str, Any]
T = TypeVar("T")

# Below the range from which the kernel picks. A port stays unbound for a while, so workers share none.
_PORTS = range(10000 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")), 32000,
               int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)))
_given_ports: set[int] = set()


def free_port() -> int:
    """Free for both UDP and TCP."""
    while True:
        port = random.SystemRandom().choice(_PORTS)
        with socket.socket(type=socket.SOCK_DGRAM) as udp, socket.socket() as tcp:
            try:
                udp.bind(("", port))
                tcp.bind(("", port))
            except OSError:
                continue
        if port not in _given_ports:
            _given_ports.add(port)
            return port


def wait_for(condition: Callable[[], Optional[T]], what: str = "", timeout: float = PATIENCE_S) -> T:
    """Polls until the condition gives something true, and returns that."""
    limit = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > limit:
            raise AssertionError(f"waited {timeout:g} s in vain for {what or condition}")
        time.sleep(0.02)
    return result


def oddout(*arguments: object, status: Optional[int] = 0, prefix: Sequence[str] = (), timeout: float = 180,
           **options: Any) -> "subprocess.CompletedProcess[str]":
    """Runs the command to its end. `status=None` accepts any exit status."""
    done = subprocess.run([*prefix, str(BUILD / "oddout"), *map(str, arguments)], capture_output=True,
                          text=True, timeout=timeout, **options)
    assert status in (None, done.returncode), f"exit status {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def write_key(path: Path) -> Path:
    path.touch(mode=0o600)
    path.write_text(os.urandom(32).hex() + "\n")
    return path


def is_sanitized() -> bool:
    return b"__asan_init" in (BUILD / "oddout-node").read_bytes()


def children_of(pid: int) -> dict[int, list[str]]:
    """The arguments of each child that still runs, by process id."""
    found = {}
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        with contextlib.suppress(OSError):
            if arguments := Path(f"/proc/{child}/cmdline").read_text():
                found[int(child)] = arguments.split("\0")
    return found


def has_ended(pid: int) -> bool:
    try:
        return "zombie" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


def resident_kib(pid: int) -> int:
    return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Rss:")[1].split()[0])


class Process:
    """A child whose output and errors go to one file."""

    def __init__(self, command: Sequence[object], log: Path, **options: Any) -> None:
        self.log = log
        with log.open("wb") as output:
            streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            streams.update(options)
            self.popen: "subprocess.Popen[bytes]" = subprocess.Popen(list(map(str, command)), **streams)
        self.pid = self.popen.pid

    def text(self) -> str:
        return self.log.read_text(errors="replace")

    def events(self, event: Optional[str] = None, **fields: object) -> list[Event]:
        """The whole JSON lines so far that have this event name and these fields."""
        if event:
            fields["event"] = event
        lines = [json.loads(line) for line in self.text().split("\n")[:-1] if line.startswith("{")]
        return [line for line in lines if all(line.get(key) == value for key, value in fields.items())]

    def wait_event(self, event: Optional[str] = None, count: int = 1, timeout: float = PATIENCE_S,
                   **fields: object) -> Event:
        """Waits for match number `count`, and returns it."""
        def match() -> Optional[Event]:
            ended = not self.running()
            found = self.events(event, **fields)[count - 1:]
            assert found or not ended, f"{self.log.name} ended without {event} {fields}"
            return found[0] if found else None
        return wait_for(match, f"{event} {fields} in {self.log.name}", timeout)

    def running(self) -> bool:
        return self.popen.poll() is None

    def send(self, number: int) -> None:
        self.popen.send_signal(number)

    def wait(self, timeout: float = PATIENCE_S) -> int:
        return self.popen.wait(timeout)

    def stop(self) -> int:
        """Stops it cleanly, and returns the exit status."""
        self.send(signal.SIGTERM)
        return self.wait()

    def kill(self) -> None:
        self.popen.kill()
        self.popen.wait()


class Cluster:
    """A folder with `fleet.key`, a fleet file, and the processes started from it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.fleet = folder / "fleet.yaml"
        self.key = write_key(folder / "fleet.key")
        self.processes: list[Process] = []

    def write_fleet(self, text: str, name: str = "fleet.yaml") -> Path:
        return self.write(name, text)

    def write(self, name: str, text: str) -> Path:
        """Replaces the file in one step, so that no daemon reads half of it."""
        draft = self.folder / f"{name}.new"
        draft.write_text(text)
        return draft.replace(self.folder / name)

    def spawn(self, label: str, command: Sequence[object], **options: Any) -> Process:
        """Any program. The options are those of subprocess.Popen."""
        log = self.folder / f"{len(self.processes)}-{label}.log"
        self.processes.append(Process(command, log, **{"cwd": self.folder, **options}))
        return self.processes[-1]

    def node(self, name: str, *flags: object, fleet: Optional[Path] = None, prefix: Sequence[str] = (),
             **options: Any) -> Process:
        command = [*prefix, BUILD / "oddout-node", fleet or self.fleet, name, "--json", *flags]
        return self.spawn(name, command, **options)

    def coordinator(self, *flags: object, fleet: Optional[Path] = None, prefix: Sequence[str] = (),
                    **options: Any) -> Process:
        command = [*prefix, BUILD / "oddout-coordinator", fleet or self.fleet, "--json", *flags]
        return self.spawn("coordinator", command, **options)

    def status(self, prefix: Sequence[str] = ()) -> Event:
        """What `oddout status --json` says; empty while the coordinator does not answer."""
        done = oddout("status", self.fleet, "--json", status=None, prefix=prefix)
        answer: Event = json.loads(done.stdout) if done.stdout.startswith("{") else {}
        return answer

    def states(self, prefix: Sequence[str] = ()) -> dict[str, str]:
        return {sensor["name"]: sensor["state"] for sensor in self.status(prefix).get("sensors", [])}

    def close(self) -> None:
        """Ends every process. The end of each log is printed, which pytest shows if the test failed."""
        for process in self.processes:
            process.kill()
        for process in self.processes[:12]:
            print(f"--- {process.log.name}", *process.text().splitlines()[-25:], sep="\n")
        for process in self.processes:
            assert "Sanitizer" not in process.text() and "runtime error:" not in process.text(), process.log

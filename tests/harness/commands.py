"""Runs programs other than Ingot."""
import os
import subprocess
from pathlib import Path

from tests.harness.program import BUILD, UnexpectedExit, Word

# gRPC would send even loopback calls to a proxy.
WITHOUT_PROXIES = {name: value for name, value in os.environ.items()
                   if not name.lower().endswith("_proxy")}


def check(*command: Word) -> None:
    """Runs a command, and shows its output only if it fails."""
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != 0:
        raise UnexpectedExit(f"{' '.join(map(str, command))}:\n{done.stdout}{done.stderr}")


def install(prefix: Path) -> None:
    check("cmake", "--install", BUILD, "--prefix", prefix)

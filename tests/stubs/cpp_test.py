"""The examples in C++, built as a user builds them: against what `cmake --install` installs."""
import contextlib
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO

from tests.harness.commands import check, install
from tests.harness.program import PATIENCE_SECONDS, Ingot, wait_until
from tests.stubs import example_case
from tests.stubs.relay import relay_to

# Enough batches that the writer must have waited for some answers, and is ahead of others.
HALF = 13_000


def customers(first: int, end: int) -> bytes:
    return "".join(f"{number},Person {number}\n" for number in range(first, end)).encode()


class CppTest(example_case.ExampleCase):
    built: Path

    @classmethod
    def setUpClass(cls) -> None:
        prefix = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        install(prefix)
        cls.built = prefix / "built"
        check("cmake", "-G", "Ninja", "-S", prefix / "share/doc/ingot/examples/stubs/cpp",
              "-B", cls.built, f"-DCMAKE_PREFIX_PATH={prefix}")
        check("cmake", "--build", cls.built)
        cls.example = (cls.built / "example",)

    def setUp(self) -> None:
        super().setUp()
        self.relay = self.enterContext(relay_to(self.server.address))
        self.results = self.folder / "results"

    @contextlib.contextmanager
    def load(self) -> Iterator[IO[bytes]]:
        """Gives the input of a load, which must succeed once the block ends."""
        with (self.results.open("wb") as results,
              subprocess.Popen([self.built / "load", self.relay.address], stdin=subprocess.PIPE,
                               stdout=results) as load):
            try:
                assert load.stdin
                with load.stdin as lines:
                    yield lines
                self.assertEqual(load.wait(PATIENCE_SECONDS), 0)
            finally:
                load.kill()

    def assert_each_was_written_once(self, hub: Ingot, count: int) -> None:
        """An entity that was taken in twice would be reported as UNCHANGED."""
        results = [line.split() for line in self.results.read_text().splitlines()]
        self.assertEqual({outcome for _, outcome, _ in results}, {"OUTCOME_CREATED"})
        records = hub.json("export", "customer", "--format", "jsonl")
        self.assertEqual((len(results), len(records)), (count, count))
        for number, (result, record) in enumerate(zip(results, records)):
            self.assertEqual((result[0], result[2], record["name"]),
                             (str(number), record["id"], f"Person {number}"))

    def check_a_restart_in_mid_load(self, stop: signal.Signals) -> None:
        self.apply_the_model()
        with contextlib.ExitStack() as servers:
            with self.load() as lines:
                lines.write(customers(0, HALF))
                wait_until(lambda: self.results.stat().st_size, "the first results")
                self.relay.target = None
                self.server.process.send_signal(stop)
                self.server.wait()

                # The load stops reading until the hub is back.
                threads = servers.enter_context(ThreadPoolExecutor())
                rest = threads.submit(lines.write, customers(HALF, 2 * HALF))
                wait_until(lambda: self.relay.turned_away >= 2 or rest.done(), "some retries")
                restarted = servers.enter_context(self.ingot.serve())
                self.relay.target = restarted.address
                rest.result()
            self.assertGreaterEqual(self.relay.turned_away, 2)
            self.assert_each_was_written_once(restarted.client, 2 * HALF)

    def test_a_load_outlasts_a_crash(self) -> None:
        self.check_a_restart_in_mid_load(signal.SIGKILL)

    def test_a_load_outlasts_a_shutdown(self) -> None:
        self.check_a_restart_in_mid_load(signal.SIGTERM)

    def test_a_load_repeats_nothing_whose_answer_was_lost(self) -> None:
        self.apply_the_model()
        self.relay.answers_to_lose = 2
        with self.load() as lines:
            lines.write(customers(0, HALF))
        self.assertEqual(self.relay.answers_to_lose, 0)
        self.assert_each_was_written_once(self.server.client, HALF)

    def test_a_single_write_outlasts_a_lost_answer(self) -> None:
        self.apply_the_model()
        self.relay.answers_to_lose = 1
        self.assertEqual(self.run_example(self.relay.address, exits=0).stdout,
                         "OUTCOME_CREATED\nAda Byron\nmobile: 555-0142\n")
        self.assertEqual(self.relay.answers_to_lose, 0)

"""Times features through interfaces, and lays the figures out as a table."""
import dataclasses
import math
from collections.abc import Callable, Sequence

from tests.bench.interfaces import Call, Interface, Step, Timing, embedded, served
from tests.bench.measuring import Report, duration
from tests.harness.program import Ingot

INTERFACES = 4
MANY_CLIENTS = 16
LONG_JOB_SECONDS = 2


@dataclasses.dataclass
class Feature:
    name: str
    # The nth step. It counts on from one interface to the next, so that no write is a repeat.
    step: Callable[[int], Call | Step]
    # Steps are made ready beforehand: this many for each second of measuring.
    ready: int = 5000
    # How many steps there are, if they use something up. The interfaces share them.
    supply: int | None = None
    clients: int = 1
    # How many things a step handles. The figure is then their rate, not the step's time.
    things: int | None = None
    # The hub does all the work, so a step that takes long is not repeated through other interfaces.
    is_job: bool = False

    taken: int = 0
    timings: dict[str, Timing] = dataclasses.field(default_factory=dict)

    @staticmethod
    def repeating(name: str, call: Call, ready: int, things: int | None = None) -> "Feature":
        """The same call each time. It is a job, unless the client has many things to handle."""
        return Feature(name, lambda _: call, ready, things=things, is_job=things is None)

    def calls(self, nth: int) -> Step:
        step = self.step(nth)
        return [step] if isinstance(step, Call) else step

    def measure(self, interface: Interface, seconds: float) -> None:
        is_long = any(each.median > LONG_JOB_SECONDS for each in self.timings.values())
        if self.is_job and is_long or not interface.offers(self.calls(0)[0], self.clients):
            return
        if self.clients > 1:
            seconds *= 2  # Their rate is the less steady figure.
        count = math.ceil(self.ready * seconds)
        if self.supply is not None:
            count = min(count, self.supply // INTERFACES)
        steps = map(self.calls, range(self.taken, self.taken + count))
        timing = self.timings[interface.name] = interface.time(steps, seconds, self.clients)
        self.taken += timing.steps

    def figure(self, interface: str) -> str:
        if not (timing := self.timings.get(interface)):
            return "-"
        if self.things is None and self.clients == 1:
            return duration(timing.median)
        return f"{timing.per_second * (self.things or 1):,.0f}/s"


def measure(features: Sequence[Feature], interfaces: Sequence[Interface], seconds: float) -> None:
    for feature in features:
        for interface in interfaces:
            feature.measure(interface, seconds)


def measure_everywhere(features: Sequence[Feature], ingot: Ingot, seconds: float) -> None:
    """`ingot` has a data folder, which a server holds first."""
    with ingot.serve(http=True) as server:
        measure(features, served(server), seconds)
        server.stop()
    measure(features, [embedded(ingot)], seconds)


def table(features: Sequence[Feature], title: str = "") -> Report:
    """A time is the median of a step. A rate is of all clients together."""
    names = sorted({name for feature in features for name in feature.timings}, key=str.lower)
    rows = {feature.name: [feature.figure(name) for name in names] for feature in features}
    return {label: "".join(f"{cell:>15}" for cell in cells)
            for label, cells in ({title: names} | rows).items()}

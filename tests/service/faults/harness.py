"""Two intake workers and two deciders of two shards, under steady input and one fault after another."""

import random
import resource
import shutil
import signal
import time
from collections import Counter
from functools import partial

from tests.kafka import Broker
from tests.kafka.fixtures import TEST_CONFIG
from tests.service.faults.checker import check, name_of
from tests.service.faults.feed import Feed
from tests.service.site import Site
from tests.service.worker import wait_for

INTAKE_STEPS = ("intake-read", "sending", "intake-sent")
DECIDER_STEPS = ("decided", "sending", "flushed", "committed", "applied")
EAGER_COMPACTION = {"segment.ms": 2000, "delete.retention.ms": 1000, "min.cleanable.dirty.ratio": 0.01}


class Harness:
    def __init__(self, broker, site, seed, rate, window):
        self.broker, self.site, self.random, self.window = broker, site, random.Random(seed), window
        self.feed = Feed(site, seed, rate)
        self.answered, self._seen = set(), 0
        site.configure(site.names.state, EAGER_COMPACTION)
        self.intakes = [self._start("intake"), self._start("intake")]
        self.deciders = [self._start("decider"), self._start("decider")]
        self.feed.start()
        self.heal()
        self._recent = self._ancient = self._snapshot(self.deciders[0])
        self._ancient_at = time.monotonic()
        self.heal()

    def faults(self):
        faults = {f"kill intake: {step}": partial(self.kill_at, self.intakes, step) for step in INTAKE_STEPS}
        faults |= {
            f"kill decider: {step}": partial(self.kill_at, self.deciders, step) for step in DECIDER_STEPS
        }
        faults |= {
            f"kill decider: {step}": partial(self.kill_recovering, step) for step in ("following", "fenced")
        }
        for step in ("decided", "flushed", "committed"):
            faults[f"freeze decider: {step}"] = partial(self.freeze, self.deciders, step)
        faults["freeze intake"] = partial(self.freeze, self.intakes, "intake-read")
        for topic in ("unique", "log", "state"):
            faults[f"reject sends: {topic}"] = partial(self.reject_sends, getattr(self.site.names, topic))
        return faults | {
            "wipe data folders": self.wipe,
            "stale data folder": self.stale,
            "rolling restart": self.rolling_restart,
            "scale out and in": self.scale,
            "restart the broker": self.restart_broker,
            "full disk": self.fill_disk,
            "remake the raw topic": self.remake_raw,
            "abort an upstream transaction": self.abort_upstream,
            "changelog aged out": self.aged_out,
        }

    def heal(self):
        """Restarts the dead, as a supervisor would, until all are ready and new input gets its outcomes."""
        self.feed.send(50)
        probes = self.feed.sent[-50:]

        def healthy():
            assert not self.feed.error, self.feed.error
            for worker in self.intakes + self.deciders:
                if not worker.running:
                    worker.start()
            ready = all(worker.get("/ready")[0] == 200 for worker in self.intakes + self.deciders)
            return ready and self.has_answered(probes)

        wait_for(healthy, "the service to recover", 240)

    def has_answered(self, names):
        outcomes = self.site.outcomes()
        self.answered.update(map(name_of, outcomes[self._seen :]))
        self._seen = len(outcomes)
        return self.answered.issuperset(names)

    def kill_at(self, workers, step):
        worker = self._busy(workers)
        worker.trap(step)
        self._wait_sprung(worker)
        worker.process.wait()

    def kill_recovering(self, step):
        """With no other decider alive, so that this one must take the shards over."""
        for worker in self.deciders:
            worker.kill()
        worker.trap(step)
        self._wait_sprung(worker.start())
        worker.process.wait()

    def freeze(self, workers, step):
        frozen = self._busy(workers)
        frozen.trap(step, "freeze")
        self._wait_sprung(frozen)
        workers.remove(frozen)
        self.heal()
        frozen.process.send_signal(signal.SIGCONT)
        workers.append(frozen)

    def reject_sends(self, topic):
        self.site.configure(topic, {"max.message.bytes": 100})
        wait_for(lambda: not all(w.running for w in self.intakes + self.deciders), "a send to be refused")
        self.site.configure(topic, {"max.message.bytes": 8 << 20})

    def wipe(self):
        for worker in self.deciders:
            worker.kill()
            shutil.rmtree(worker.data_dir)

    def stale(self):
        older, self._recent = self._recent, self._snapshot(self.deciders[0])
        self._restore(older)

    def aged_out(self):
        """Goes back to a folder whose articles have all expired, and whose tombstones Kafka has dropped."""
        wait_for(
            lambda: time.monotonic() - self._ancient_at > 1.1 * self.window + 10, "the folder to age", 600
        )
        self._restore(self._ancient)

    def rolling_restart(self):
        for worker in self.intakes + self.deciders:
            assert worker.stop() == 0 or "could not commit" in worker.log.read_text()[-500:]
            worker.start()
            self.heal()

    def scale(self):
        for role, workers in (("intake", self.intakes), ("decider", self.deciders)):
            workers.append(self._start(role))
        self.heal()
        for workers in (self.intakes, self.deciders):
            leaving = workers.pop(self.random.randrange(3))
            leaving.stop()
            shutil.rmtree(leaving.data_dir, ignore_errors=True)

    def restart_broker(self):
        self.broker.stop(gracefully=self.random.random() < 0.5)
        self.broker.start()

    def fill_disk(self):
        """No file of the worker's may grow, so its writes fail as they do on a full disk."""
        worker = self._busy(self.deciders)
        resource.prlimit(worker.process.pid, resource.RLIMIT_FSIZE, (1, 1))
        wait_for(lambda: not worker.running, "the worker to notice")

    def remake_raw(self):
        with self.feed.pause:
            wait_for(
                lambda: self.has_answered(self.feed.sent), "all input to be decided before it is deleted"
            )
            self.site.remake_raw(self.random.randint(2, 6))

    def abort_upstream(self):
        producer = self.site.producer(**{"transactional.id": f"{self.site.names.raw}-crawler"})
        producer.init_transactions(60)
        with self.feed.pause:
            producer.begin_transaction()
            self.site.send(*(self.feed.record() for _ in range(200)), producer=producer)
            producer.abort_transaction(60)
            producer.begin_transaction()
            self.feed.send(200, producer=producer)
            producer.commit_transaction(60)

    def _start(self, role):
        flags = ("--role", role, "--scope-field", "scope", "--window", f"{self.window}s")
        return self.site.start(*flags)

    def _busy(self, workers):
        if workers is self.intakes:
            return self.random.choice(workers)
        active = wait_for(
            lambda: [w for w in workers if w.metric("newsdedup_shard_active")], "an active decider"
        )
        return self.random.choice(active)

    def _wait_sprung(self, worker):
        wait_for(lambda: worker.sprung or not (worker.running or worker.start()), "a trap to spring")

    def _snapshot(self, worker):
        worker.kill()
        return shutil.copytree(worker.data_dir, self.site.folder / f"snapshot-{time.monotonic_ns()}")

    def _restore(self, snapshot):
        self.wipe()
        for worker in self.deciders:
            shutil.copytree(snapshot, worker.data_dir)


def run(folder, seed, rounds, articles, rate, window, tell=print):
    """Each round has every fault once. Returns the findings, the number of inputs, and the faults made."""
    made = Counter()
    with (
        Broker(folder / "kafka", config=TEST_CONFIG | {"auto.create.topics.enable": False}) as broker,
        Site(broker.address, folder, partitions=6, shards=2) as site,
    ):
        harness = Harness(broker, site, seed, rate, window)
        faults, feed = harness.faults(), harness.feed
        try:
            while made.total() < rounds * len(faults) or len(feed.sent) < articles:
                order = harness.random.sample(list(faults), len(faults))
                for name in sorted(order, key=lambda name: not made and name == "changelog aged out"):
                    started = time.monotonic()
                    faults[name]()
                    harness.heal()
                    made[name] += 1
                    took = time.monotonic() - started
                    tell(f"{made.total():4} {name:32} {took:5.1f} s {len(feed.sent):9,} sent")
        finally:
            feed.ended.set()
        feed.join()
        return check(feed.sent, site.settled(600), site.names.unique, window / 3), len(feed.sent), made

"""`make kafka`: Apache Kafka on 127.0.0.1:9092, in the foreground, with its data in a temporary folder."""

import argparse
import contextlib
import signal
import socket
import sys
import tempfile

from tests.kafka import Broker, why_unavailable

parser = argparse.ArgumentParser(prog="python -m tests.kafka", description=__doc__)
parser.add_argument("--port", type=int, default=9092)
port = parser.parse_args().port
if why := why_unavailable():
    sys.exit(why)
with socket.socket() as probe:
    if probe.connect_ex(("127.0.0.1", port)) == 0:
        sys.exit(f"127.0.0.1:{port} is in use: is Kafka running already?")

signal.signal(signal.SIGTERM, signal.default_int_handler)
with contextlib.suppress(KeyboardInterrupt), tempfile.TemporaryDirectory(prefix="kafka-") as folder:
    broker = Broker(folder, port, brief=False)
    try:
        broker.start()
        print(f"Kafka is ready on {broker.address}. Ctrl-C stops it and deletes its data.", flush=True)
        broker.process.wait()
        sys.exit(f"Kafka stopped:\n{broker.log.read_text()[-3000:]}")
    finally:
        broker.stop()

"""Receiving, beside dcmtk's storescp, which does not sync, check or catalogue."""

from contextlib import closing

import pydicom

from echoview.catalogue.store import Catalogue
from echoview.network.nodes import Station
from echoview.network.receiver import Receiver
from echoview.network.storing import Store
from tests.benchmarks.rows import Row, seconds
from tests.network.peers import DCMTK, free_port, serving, storescu, successes

_COUNT = 30


def receiving(inputs):
    folder, data = inputs.folder / "receiving", pydicom.dcmread(inputs.usual)
    (folder / "theirs").mkdir(parents=True)
    files = [folder / f"{number}.dcm" for number in range(_COUNT)]
    for path in files:
        data.SOPInstanceUID = pydicom.uid.generate_uid()
        data.save_as(path)

    def send(port):
        assert successes(storescu(port, "-xy", *files)) == _COUNT

    port = free_port()
    with serving([DCMTK / "storescp", "+xa", "-od", folder / "theirs", str(port)], port, folder):
        baseline = seconds(lambda: send(port))
    store = Store(Catalogue(folder / "ours"), Station.max_mb, lambda _: None, print)
    with closing(Receiver(Station(port=0), None, store)) as receiver:
        ours = seconds(lambda: send(receiver.port))
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    work = f"Receiving {_COUNT} cines ({megabytes:.0f} MB)"
    yield Row(f"{work}, by storescp", None, baseline, "s")
    yield Row(f"{work}, synced and catalogued", None, ours, "s")

from pyarrow import fs

from tests.paths import DEMO
from tracemart.ingest import Lister, ReadOptions, discover, read_input, walk
from tracemart.ingest.storage.remote import RemoteStorage


def test_an_arrow_file_system_gives_the_same_rows_as_the_disk():
    options = ReadOptions(truth=("quiz/metadata.jsonl", "gone.jsonl"))
    storage = RemoteStorage(fs.SubTreeFileSystem(str(DEMO.parent), fs.LocalFileSystem()))
    lister = Lister(DEMO.relative_to(DEMO.parent), options, storage)
    walk(str(lister.root), lister.list_folders)
    lister.add_declared()
    remote = {
        path: read_input(item, options, None, storage) for path, item in lister.inputs.items()
    }
    local = {item.path: read_input(item, options, None) for item in discover(DEMO, options)}
    assert "can't be read" in remote.pop("gone.jsonl").rows[0].message
    del local["gone.jsonl"]
    assert remote == local
    assert sum(reading.format == "session folder" for reading in local.values()) == 48

"""`traceviz compare A B --view`: a server for just those two files."""

from urllib.parse import urlencode

from traceviz.cli.serving import ServerOptions, run_server
from traceviz.fleet.fleet import Fleet
from traceviz.live.catalogs import FileCatalog
from traceviz.live.library import Library
from traceviz.run import Run
from traceviz.sources.discovery import RunFile
from traceviz.sources.source import open_source
from traceviz.sources.tail import Tail
from traceviz.web.access import is_loopback


class _Files:
    """A catalog of several files."""

    recursive = False

    def __init__(self, *catalogs: FileCatalog) -> None:
        self._catalogs = catalogs
        self._owners: dict[str, FileCatalog] = {}
        self.watched_folders = list({path for it in catalogs for path in it.watched_folders})

    def scan(self) -> dict[str, RunFile]:
        runs = {}
        for catalog in self._catalogs:
            for run in catalog.scan().values():
                runs[run.id], self._owners[run.path] = run, catalog
        return runs

    def tail(self, path: str) -> Tail:
        return self._owners[path].tail(path)


def view_comparison(file_a: str, file_b: str, options: ServerOptions) -> None:
    a, b = open_source(file_a), open_source(file_b)
    id_a, id_b = Run.peek(a).issue_id, Run.peek(b).issue_id
    if id_a == id_b:  # Two tries at one issue, which is what people most often compare.
        id_b += "+"
    library = Library(_Files(FileCatalog(a, id_a), FileCatalog(b, id_b)), poll=options.poll)
    address = f"compare?{urlencode({'a': id_a, 'b': id_b})}"
    # A link with a token goes to the list page, which gets the cookie and then goes on.
    has_token = options.token or not is_loopback(options.host)
    with library.viewing(id_a), library.viewing(id_b):
        run_server(Fleet(library), options, f"#/{address}" if has_token else address)

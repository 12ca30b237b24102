"""A kind's part of the site. A script in assets/ draws the page from its bundle."""

from collections.abc import Callable
from typing import NamedTuple

from gitledger.ledger.canonical import Json
from gitledger.site.evidence import Evidence


class Page(NamedTuple):
    # The bundle `name` holds the entries whose schema starts so. `bundleOf` in assets/store.js must agree.
    name: str
    schema_start: str
    # What the bundle holds beside those entries.
    data: Callable[[Evidence], Json] = lambda _: {}
    # Documents of the read API, by their folder and name. The index lists each folder.
    api_folders: Callable[[Evidence], dict[str, dict[str, Json]]] = lambda _: {}
    # What a person should hear before they publish the site.
    notes: Callable[[Evidence], list[str]] = lambda _: []

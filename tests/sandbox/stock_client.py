"""Unmodified specklepy, as an independent client of any server."""

from specklepy.api import operations
from specklepy.api.client import SpeckleClient
from specklepy.logging import metrics
from specklepy.transports.memory import MemoryTransport
from specklepy.transports.server import ServerTransport

metrics.disable()


def connect(url, token):
    client = SpeckleClient(host=url, use_ssl=url.startswith("https"))
    client.authenticate_with_token(token)
    return client


def send(client, project_id, base):
    return operations.send(base, [ServerTransport(project_id, client)], use_default_cache=False)


def receive(client, project_id, reference):
    """A graph or a bundle as a tree of objects, past specklepy's cache on disk."""
    return operations.receive(reference, ServerTransport(project_id, client), MemoryTransport())


def descendants(base):
    yield base
    for child in getattr(base, "elements", None) or getattr(base, "@elements", None) or ():
        yield from descendants(child)

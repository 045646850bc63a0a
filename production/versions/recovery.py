"""The way back from a damaged store."""

import os

from ...core.errors import BadInput
from ...core.files import make_folder
from ...core.findings import Report
from ...core.progress import Steps, portion
from ..gate.sources import blend_path
from ..store.integrity import Digests, own_files
from ..store.store import Store


def recover(scene: os.PathLike[str] | str) -> Steps[Report]:
    """Make the newest sound version the accepted one. Damaged ones are renamed `vNNNN.damaged`; nothing is deleted."""
    store = Store.beside(blend_path(scene))
    if not store.folder.is_dir():
        raise BadInput(f"{store.folder} does not exist, so there is nothing to recover.")
    make_folder(store.folder)
    versions, damaged = store.versions(), []
    digests: Digests = {}
    for done, version in enumerate(versions):
        findings = yield from portion(own_files(store, version, digests), done / len(versions), 1)
        if any(finding.status == "refused" for finding in findings):
            damaged.append(version)
    head = next((version for version in reversed(versions) if version not in damaged), None)
    with store.writing():
        if store.versions() != versions:
            raise BadInput(f"Another Stagecheck changed {store.folder} meanwhile. Try again.")
        store.reset(head, damaged)
    path = store.blend(head) if head else None
    return Report(version=head, details={"head": head, "path": path, "set_aside": damaged})

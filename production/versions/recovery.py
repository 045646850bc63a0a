"""The way back from a damaged store."""

import os

from ...core.errors import BadInput
from ...core.files import make_folder
from ...core.findings import Report
from ...core.progress import Steps, portion
from ..gate.sources import blend_path
from ..store import choices
from ..store.integrity import Digests, own_files
from ..store.lineage import in_order_of_acceptance
from ..store.manifest import DamagedStore
from ..store.stable_path import follow_head
from ..store.store import SET_ASIDE, Store


def recover(scene: os.PathLike[str] | str) -> Steps[Report]:
    """Go back to the sound version that was accepted last. Damaged ones are renamed `.damaged`; none is deleted."""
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
    with store.writing():
        if store.versions() != versions:
            raise BadInput(f"Another Stagecheck changed {store.folder} meanwhile. Try again.")
        sound = [version for version in versions if version not in damaged]
        try:
            choices.choices_in(store.folder)
        except DamagedStore:
            (store.folder / choices.FILE).replace(store.folder / f"{choices.FILE}{SET_ASIDE}")
        head = next(reversed(in_order_of_acceptance(store.folder, sound)), None)
        store.reset(head, damaged)
    warnings = follow_head(store, anew=True)
    path = store.blend(head) if head else None
    return Report(warnings, version=head, details={"head": head, "path": path, "set_aside": damaged})

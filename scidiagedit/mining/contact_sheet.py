"""A local page that shows each changed pair, before beside after."""

from collections import defaultdict
from urllib.parse import quote

from scidiagedit.benchmark.funnel import Funnel
from scidiagedit.core.files import write_atomic
from scidiagedit.core.pages import render_page
from scidiagedit.mining.ledger import read_ledger
from scidiagedit.mining.store import CONTACT_SHEET, SIDES, Store


def write_contact_sheet(store: Store, funnel: Funnel) -> None:
    folder = store.work.folder
    sections = defaultdict(list)
    problems = []
    for row in read_ledger(folder):
        if row.verdict is None:
            problems.append(row)
        elif (
            row.task_id and (row.kept or row.verdict != "unchanged") and store.thumbnail(row.task_id, "after").exists()
        ):
            pictures = [quote(store.thumbnail(row.task_id, side).relative_to(folder).as_posix()) for side in SIDES]
            sections["Kept" if row.kept else f"Dropped: {(row.reason or '').partition(':')[0]}"].append((row, pictures))
    ordered = sorted(sections.items(), key=lambda section: (section[0] != "Kept", section[0]))
    page = render_page("scidiagedit.mining", CONTACT_SHEET, funnel=funnel, sections=ordered, problems=problems)
    write_atomic(folder / CONTACT_SHEET, page)

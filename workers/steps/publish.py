"""The step that renders, signs and attaches one document. It reads only the snapshot, so it can always run again."""

from uuid import UUID

from sqlalchemy import select, update

from clerkwell.billing.document import Document
from clerkwell.billing.fields import Model
from clerkwell.billing.summary import file_stem, headline, summary_of
from clerkwell.store.database import reading
from clerkwell.store.files import read_file, save_file
from clerkwell.store.tables import documents, events
from clerkwell.tasks.events import Attached, File, Finished
from clerkwell.tasks.jobs import has_jobs
from clerkwell.tasks.questions import Json
from clerkwell.tasks.states import State
from clerkwell.tasks.task import LockedTask
from tools_mcp.documents import Rendered, render_document, sign_document
from workers.work import Work


class Publication(Model):
    document_id: UUID
    position: int
    existing: str | None = None  # Why a document that another task issued answers this one.


def publish(work: Work) -> None:
    wanted, seller = Publication.model_validate(work.job.input), work.seller.id
    this = (documents.c.seller == seller, documents.c.id == wanted.document_id)
    with reading() as connection:
        stored = connection.execute(select(*documents.c["snapshot", "pdf", "external_id"]).where(*this)).one()
    document, rendered = Document.model_validate(stored.snapshot), None
    if stored.pdf is None:
        rendered = work.toolbox(render_document, seller, document)
        rendered = rendered if document.preview else work.toolbox(sign_document, seller, rendered)
    with work.finishing() as task:
        # A retry of the request may have rendered it meanwhile. The first file is the document, for good.
        kept = task.connection.execute(
            select(*documents.c["pdf", "xml"]).where(*this).with_for_update(key_share=True)
        ).one()
        if kept.pdf or rendered is None:
            pdf, xml = (sha256 and read_file(task.connection, seller, sha256) for sha256 in kept)
            rendered = Rendered(pdf=pdf, xml=xml)
        finished = keep_files(task, document, rendered)
        if not kept.pdf:
            hashes = {"pdf": finished.pdf.sha256, "xml": finished.xml and finished.xml.sha256}
            task.connection.execute(update(documents).where(*this).values(hashes))
        _attach(task, wanted, document, finished.but(summary=finished.summary | {"external_id": stored.external_id}))


def keep_files(task: LockedTask, document: Document, rendered: Rendered) -> Finished:
    def kept(content: bytes, suffix: str) -> File:
        sha256 = save_file(task.connection, task.row.seller, content)
        return File(
            sha256=sha256, name=f"{file_stem(document)}.{suffix}", media_type=f"application/{suffix}", size=len(content)
        )

    xml = kept(rendered.xml, "xml") if rendered.xml else None
    return Finished(summary=summary_of(document) | {"existing": False}, pdf=kept(rendered.pdf, "pdf"), xml=xml)


def _attach(task: LockedTask, wanted: Publication, document: Document, finished: Finished) -> None:
    if wanted.existing:
        decisions = [*finished.summary["decisions"], {"topic": "billing", "text": wanted.existing}]
        finished = finished.but(summary=finished.summary | {"existing": True, "decisions": decisions})
    artifact = Attached(
        id=str(wanted.document_id), name=file_stem(document), position=wanted.position, document=finished
    )
    task.attach(artifact, issued=not wanted.existing and not document.preview)
    if not has_jobs(task):
        task.move(State.COMPLETED, " ".join(map(headline, _summaries(task, wanted.position, finished))))


def _summaries(task: LockedTask, position: int, last: Finished) -> list[Json]:
    """In the order of the request, whichever was finished first."""
    attached = select(events.c.body["position"], events.c.body["document"]["summary"])
    attached = attached.filter_by(seller=task.row.seller, task_id=task.row.id)
    rows = task.connection.execute(attached.where(events.c.body["kind"].astext == "artifact")).tuples().all()
    by_position = dict(rows) | {position: last.summary}
    return [by_position[place] for place in sorted(by_position)]

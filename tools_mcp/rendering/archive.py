"""What makes the PDF an archive file and an e-invoice: its XMP metadata, and the embedded Factur-X XML."""

import hashlib
from datetime import date
from typing import Any

import pydyf

from tools_mcp.rendering.page import templates

_FACTUR_X_NAME = "factur-x.xml"


def finish(laid_out: Any, pdf: pydyf.PDF, *, factur_x: bytes | None, tagged: bool, issued: date) -> None:
    """A WeasyPrint finisher. Its own options would write a second RDF block and list the attachment twice."""
    xmp = templates.get_template("metadata.xml").render(
        metadata=laid_out.metadata,
        producer=pdf.info["Producer"].string,
        tagged=tagged,
        factur_x=factur_x and _FACTUR_X_NAME,
    )
    metadata = pdf.objects[int(pdf.catalog["Metadata"].split()[0])]
    metadata.stream, metadata.compress = [xmp.encode()], False
    if factur_x:
        _attach(pdf, factur_x, issued)
    for each in pdf.objects:
        # PDF/A forbids it, and no stylesheet reaches a picture inside an SVG.
        if isinstance(each, pydyf.Stream):
            each.extra.pop("Interpolate", None)


def _attach(pdf: pydyf.PDF, xml: bytes, issued: date) -> None:
    facts = {
        "Size": len(xml),
        "CheckSum": f"<{hashlib.md5(xml, usedforsecurity=False).hexdigest()}>",
        "ModDate": pydyf.String(f"D:{issued:%Y%m%d}000000Z"),
    }
    extra = {"Type": "/EmbeddedFile", "Subtype": "/text#2Fxml", "Params": pydyf.Dictionary(facts)}
    content = pydyf.Stream([xml], extra, compress=True)
    pdf.add_object(content)
    name = pydyf.String(_FACTUR_X_NAME)
    file = pydyf.Dictionary(
        {
            "Type": "/Filespec",
            "F": name,
            "UF": name,
            "Desc": pydyf.String("Factur-X invoice"),
            "AFRelationship": "/Alternative",  # The same invoice in another form: the one value that Germany accepts.
            "EF": pydyf.Dictionary({"F": content.reference, "UF": content.reference}),
        }
    )
    pdf.add_object(file)
    names = pdf.catalog.setdefault("Names", pydyf.Dictionary())
    names["EmbeddedFiles"] = pydyf.Dictionary({"Names": pydyf.Array([name, file.reference])})
    pdf.catalog["AF"] = pydyf.Array([file.reference])

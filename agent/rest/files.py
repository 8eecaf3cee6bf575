"""Downloads. The link's signature is the credential."""

from mimetypes import guess_type

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from clerkwell.links import check_download
from clerkwell.store.database import reading
from clerkwell.store.files import read_file


def _download(request: Request) -> Response:
    seller, sha256, name = (request.path_params[part] for part in ("seller", "sha256", "name"))
    check_download(
        seller, sha256, name, request.query_params.get("expires", ""), request.query_params.get("signature", "")
    )
    with reading() as connection:
        content = read_file(connection, seller, sha256)
    headers = {
        "Content-Disposition": f'inline; filename="{name}"',
        "Cache-Control": "private",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
    }
    return Response(content, media_type=guess_type(name)[0], headers=headers)


DOWNLOADS = Route("/files/{seller}/{sha256}/{name}", _download)

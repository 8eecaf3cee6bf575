import pytest

from tools_mcp.rendering.renderer import Renderer
from tools_mcp.signing import PdfSigner, make_identity


@pytest.fixture(scope="session")
def renderer():
    return Renderer()


@pytest.fixture(scope="session")
def signer():
    return PdfSigner(make_identity("Lindenhof Systems GmbH"))

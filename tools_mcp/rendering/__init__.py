"""A `Document` in, a PDF/A-3 out. `renderer.Renderer` is the way in."""

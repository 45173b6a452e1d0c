"""This module turns a figure, which is drawn as SVG, into a file of another format."""

from collections.abc import Callable

import resvg_py

PNG_ZOOM = 1.5
_PDF_PAGE = b"""
#set document(date: none)
#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.svg), format: "svg")
"""
"""Typst reads only this as its own language. The figure, with its names, is an image to it."""


def as_png(svg: str, zoom: float = PNG_ZOOM) -> bytes:
    return bytes(resvg_py.svg_to_bytes(svg, zoom=zoom))


def as_pdf(svg: str) -> bytes:
    """Return one page of the figure's size, on which lines stay lines and text stays text."""
    import typst

    return typst.compile(_PDF_PAGE, sys_inputs={"svg": svg}, pdf_tags=False)


FROM_SVG: dict[str, Callable[[str], bytes]] = {"svg": str.encode, "png": as_png, "pdf": as_pdf}

"""The program that runs stylesheets, in a process of its own. It ends when its parent closes the pipe, or dies."""

import pickle
import sys
from contextlib import suppress
from functools import cache
from typing import Any


def serve() -> None:
    from saxonche import PySaxonProcessor

    processor = PySaxonProcessor(license=False)

    @cache
    def compiled(stylesheet: str) -> Any:
        return processor.new_xslt30_processor().compile_stylesheet(stylesheet_file=stylesheet)

    while True:
        stylesheet, xml = pickle.load(sys.stdin.buffer)
        report = compiled(stylesheet).transform_to_string(xdm_node=processor.parse_xml(xml_text=xml, encoding="UTF-8"))
        pickle.dump(report, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError):
        serve()

"""An analysis as one page, which works offline."""

from symshape.views.page.document import to_html

__all__ = ["to_html"]

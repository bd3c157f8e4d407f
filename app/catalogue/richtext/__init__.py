"""Authors' Markdown, HTML and LaTeX, made into HTML that is safe to show."""

from app.catalogue.richtext.renderer import BLANK_MARK, Image, Renderer, plain_text, shortened

__all__ = ["BLANK_MARK", "Image", "Renderer", "plain_text", "shortened"]

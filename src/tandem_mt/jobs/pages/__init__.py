"""Self-contained HTML pages. Every value is escaped, and a page may load nothing and run nothing."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_TEMPLATES.filters["thousands"] = "{:,}".format


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)

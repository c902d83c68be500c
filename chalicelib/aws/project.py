"""Where the files that are not Python modules are, in a checkout and in an installed wheel."""

from functools import reduce
from pathlib import Path
from typing import Any

from chalice.package import TemplateDeepMerger, YAMLTemplateSerializer

Template = dict[str, Any]

LIBRARY = Path(__file__).parent.parent
_IN_CHECKOUT = (LIBRARY.parent / "infra" / "functions.yaml").exists()
PROJECT = LIBRARY.parent if _IN_CHECKOUT else LIBRARY.parent / "postbox_deployment"


def infra(name: str) -> Template:
    text = (PROJECT / "infra" / f"{name}.yaml").read_text("utf-8")
    return YAMLTemplateSerializer().load_template(text)


def merge(*parts: Template) -> Template:
    """Merge deeply; later parts win."""
    return reduce(lambda merged, part: TemplateDeepMerger().merge(part, merged), parts)

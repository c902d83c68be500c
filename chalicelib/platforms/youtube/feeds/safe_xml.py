from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, fromstring

from chalicelib.core.errors import PostboxError


class BadXml(PostboxError):
    pass


def parse_xml(document: bytes | str, max_size: int, max_tags: int) -> Element:
    tags = document.count("<") if isinstance(document, str) else document.count(b"<")
    if len(document) > max_size or tags > max_tags:
        raise BadXml(
            f"The XML is too large: the limit is {max_size:,} bytes and {max_tags:,} tags."
        )
    try:
        return fromstring(document.lstrip(), forbid_dtd=True)
    except DefusedXmlException:
        raise BadXml("The XML declares a document type or entities.") from None
    except (ParseError, ValueError, LookupError) as error:  # The last two: an unknown encoding.
        raise BadXml(f"The XML is not well-formed: {str(error)[:100]}.") from None

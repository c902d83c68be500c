"""Every action and page that can be reached over HTTP, a subject to a file.

Functions are named, not imported, so that a collector's cold start loads none of them. Path
variables are all called `id`, because API Gateway wants siblings to agree.
"""

from chalicelib.web.declared import (
    content,
    creators,
    failures,
    identity,
    importing,
    operating,
    readings,
    reports,
    roster,
)

SUBJECTS = (
    content.SUBJECT,
    creators.SUBJECT,
    failures.SUBJECT,
    identity.SUBJECT,
    importing.SUBJECT,
    operating.SUBJECT,
    readings.SUBJECT,
    reports.SUBJECT,
    roster.SUBJECT,
)

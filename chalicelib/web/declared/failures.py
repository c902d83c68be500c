"""What collectors have failed."""

from chalicelib.web.declared.kinds import Read, Subject

SUBJECT = Subject(
    for_admins=(Read("list_failures", "/failures", "actions.failures:list_failures", "failures"),)
)

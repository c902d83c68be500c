"""Reports, events and webhooks."""

from chalicelib.web.declared.kinds import Change, Page, Read, Subject

SUBJECT = Subject(
    for_readers=(
        Read("list_report", "/report", "actions.reports:list_report", "report"),
        Read("show_report_totals", "/report/totals", "actions.reports:show_report_totals"),
        Read("list_events", "/events", "actions.events:list_events", "events"),
    ),
    for_admins=(Read("show_webhook", "/workspaces/{id}/webhook", "actions.events:show_webhook"),),
    changes=(
        Change("set_webhook", "/workspaces/{id}/webhook", "actions.events:set_webhook"),
        Change(
            "remove_webhook", "/workspaces/{id}/webhook/delete", "actions.events:remove_webhook"
        ),
    ),
    reader_pages=(Page("/report", "report_pages:report"), Page("/events", "report_pages:feed")),
)

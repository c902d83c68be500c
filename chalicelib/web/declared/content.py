"""Videos and posts across profiles, and a video's own page."""

from chalicelib.web.declared.kinds import Page, Read, Subject

SUBJECT = Subject(
    for_readers=(
        Read("list_content", "/content", "actions.content:list_content", "content"),
        Read("show_video", "/videos/{id}", "actions.video_curves:show_video"),
        Read("list_curve", "/videos/{id}/curve", "actions.video_curves:list_curve", "curve"),
    ),
    reader_pages=(
        Page("/content", "content_pages:ranking"),
        Page("/videos/{id}", "content_pages:video"),
    ),
)

"""Which account a profile is."""

from chalicelib.web.declared.kinds import Change, Read, Subject

SUBJECT = Subject(
    for_readers=(
        Read("show_handles", "/profiles/{id}/handles", "actions.identity:show_handles"),
        Read(
            "list_lost_handles",
            "/lost-handles",
            "actions.identity:list_lost_handles",
            "lost-handles",
        ),
    ),
    changes=(
        Change("set_handle", "/profiles/{id}/handle", "actions.identity:set_handle"),
        Change("merge_profile", "/profiles/{id}/merge", "actions.identity:merge_profile"),
        Change("forget_handle", "/profiles/{id}/forget-handle", "actions.identity:forget_handle"),
    ),
)

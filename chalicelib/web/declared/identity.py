"""Which account a profile is."""

from chalicelib.web.declared.kinds import Change, Subject

SUBJECT = Subject(
    changes=(Change("set_handle", "/profiles/{id}/handle", "actions.profile_changes:set_handle"),),
)

"""Importing lists."""

from chalicelib.web.declared.kinds import Change, Page, Read, Subject

SUBJECT = Subject(
    for_admins=(
        Read("list_imports", "/imports", "actions.imports:list_imports", "imports"),
        Read("show_import", "/imports/{id}", "actions.imports:show_import"),
        Read(
            "list_import_items",
            "/imports/{id}/items",
            "actions.imports:list_import_items",
            "import_items",
        ),
    ),
    changes=(Change("import_profiles", "/imports", "actions.importing:import_profiles"),),
    admin_pages=(
        Page("/imports", "import_pages:import_list"),
        Page("/imports/{id}", "import_pages:import_run"),
    ),
)

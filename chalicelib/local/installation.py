"""Opens this machine's installation for a command or for `serve`."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from chalicelib.core import schema
from chalicelib.core.runtime import Runtime
from chalicelib.core.settings import Settings


@contextmanager
def open_runtime(settings: Settings, supervised: bool = False) -> Iterator[Runtime]:
    """A runtime on DATABASE_URL, or else on the embedded database, which is kept up to date.

    `supervised` starts the embedded database again whenever it dies.
    """
    embedded = settings.database_url is None
    with ExitStack() as stack:
        if embedded:
            from chalicelib.local.postgres import EmbeddedPostgres  # Not available on Windows.

            server = stack.enter_context(EmbeddedPostgres(settings.postbox_home).running())
            if supervised:
                stack.enter_context(server.supervised())
            settings = settings.model_copy(update={"database_url": server.url})
        rt = Runtime(settings)
        stack.enter_context(closing(rt.database))
        if embedded and schema.pending(rt.db):
            schema.migrate(rt.db)
        yield rt

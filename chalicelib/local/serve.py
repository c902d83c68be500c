from chalicelib.core.settings import Settings


def serve(settings: Settings, host: str, port: int, schedule: bool) -> None:
    raise NotImplementedError

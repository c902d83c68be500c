def field_heading(name: str) -> str:
    return name

GENERATED = "<!-- Written by `make docs`. Change the source, not this page. -->"


def table(*rows):
    head, *body = (
        "| " + " | ".join(str(c).replace("|", "\\|") for c in row) + " |" for row in rows
    )
    return "\n".join([head, "|" + "---|" * len(rows[0]), *body])

"""Splits SQL text into its statements."""

import re

# Quoted text is matched whole, so that a semicolon or two dashes within it count for nothing.
_TOKEN = re.compile(
    r"""(?P<comment> --[^\n]* | /\*.*?\*/ )
      | (?P<tag> \$\w*\$ ) .*? (?P=tag)
      | [eE]'(?:[^'\\]|\\.|'')*' | '[^']*' | "[^"]*" | \w+ | .""",
    re.DOTALL | re.VERBOSE,
)


def statements(text: str) -> list[str]:
    """Without semicolons and comments. A function's quoted body stays as it is."""
    found = [""]
    for token in _TOKEN.finditer(text):
        if token[0] == ";":
            found.append("")
        else:
            found[-1] += " " if token["comment"] else token[0]
    return [statement.strip() for statement in found if statement.strip()]

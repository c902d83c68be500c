"""Stores Sanctum's tokens as collector tokens."""

from dataclasses import dataclass, field

from chalicelib.access.imported_tokens import store_tokens
from chalicelib.access.tokens import COMMAND_LINE_USER
from chalicelib.core.runtime import Runtime
from chalicelib.imports.sanctum import SanctumToken
from chalicelib.imports.tables import BadRow

_REFUSALS = {
    "deleted": "this token was revoked and deleted here",
    "taken": "another token already has this id or this hash",
}


@dataclass
class TokenOutcome:
    added: list[SanctumToken] = field(default_factory=list)
    present: int = 0
    bad_rows: list[BadRow] = field(default_factory=list)


def import_tokens(
    rt: Runtime, tokens: list[SanctumToken], created_by: int = COMMAND_LINE_USER
) -> TokenOutcome:
    outcome = TokenOutcome()
    fates = store_tokens(rt, map(vars, tokens), created_by)
    for token, fate in zip(tokens, fates, strict=True):
        if fate == "added":
            outcome.added.append(token)
        elif fate == "present":
            outcome.present += 1
        else:
            outcome.bad_rows.append(BadRow(token.line, f"token {token.id}", _REFUSALS[fate]))
    return outcome

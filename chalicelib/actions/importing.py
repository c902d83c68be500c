"""Importing a list, or showing first what that would do."""

import re
from typing import Annotated, Any

from pydantic import Base64Bytes, Field, InstanceOf
from pydantic.json_schema import SkipJsonSchema

from chalicelib.access.viewers import Viewer
from chalicelib.actions.models import Done
from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model, ShortText, Text
from chalicelib.imports import runs
from chalicelib.imports.choices import Choices
from chalicelib.imports.columns import ROLES
from chalicelib.imports.entries import ProfileList
from chalicelib.imports.lists import Layout, Unclear, read_list
from chalicelib.imports.notes import keep_notes
from chalicelib.platforms.links import Link
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.profiles.columns import Platform

_ROWS_SHOWN = 200
_LEAVERS_SHOWN = 5000
_BLOCKS_SHOWN = 5
_MOST_ROWS = 100_000  # What a request's 29 s hold.

# The readers' advice names the command's options. These are their names in a request.
_FIELDS = {
    "--column": "`columns`",
    "--encoding": "`encoding`",
    "--heading-row": "`heading_row`",
    "--platform": "`platform`",
    "--sheet": "`sheet`",
}


class NewImport(Model):
    text: Text = Field("", exclude=True, description="A list of links, CSV or TSV.")
    file_base64: Base64Bytes | None = Field(None, exclude=True, description="Or any list's file.")
    file: SkipJsonSchema[InstanceOf[bytes] | None] = Field(None, exclude=True)  # From the form.
    workspace: ShortText = Field("default", description="Of rows that name none. Created if new.")
    platform: Platform | None = Field(None, description="The platform of bare handles.")
    columns: dict[ShortText, ShortText] = Field(
        {}, description=f"What columns are, by heading or letter: {', '.join(ROLES)}."
    )
    heading_row: Annotated[int, Field(ge=0)] | None = Field(None, description="0 for none.")
    sheet: ShortText | None = Field(None, description="Of a workbook. By default the first.")
    encoding: ShortText | None = Field(None, description="Of the file. By default it is detected.")
    sync_videos: bool = False
    sync: bool = Field(False, description="Also take out of the workspaces whoever is not listed.")
    confirm: ShortText | None = Field(
        None, description="An earlier reply's `confirm`. Without it, a sync only shows who leaves."
    )
    dry_run: bool = False

    def choices(self) -> Choices:
        encoding = "utf-8" if self.text.strip() else self.encoding
        return Choices(self.platform, self.columns, self.heading_row, self.sheet, encoding)


class BadRow(Model):
    line: int
    text: str
    reason: str


class ListColumn(Model):
    letter: str
    heading: str
    key: str = Field(description="What names it in `columns`.")
    role: str
    samples: list[str]


class Leaver(Model):
    workspace: str
    url: str


class Understood(Done):
    columns: list[ListColumn]
    sheets: list[str] = Field(description="Of a workbook. The first was read.")
    notes: list[str] = Field(description="On skipped rows, stray quotes, new fields and the like.")


class Imported(Understood):
    id: int | None = Field(description="Null after a dry run, or while a sync is not confirmed.")
    queued: int
    watched: int = Field(description="Read recently, so watched without a scrape.")
    duplicates: int
    bad_rows: list[BadRow] = Field(description=f"The first {_ROWS_SHOWN}.")
    duplicate_rows: list[BadRow] = Field(description=f"The first {_ROWS_SHOWN}.")
    leaving: list[Leaver] = Field(description=f"The first {_LEAVERS_SHOWN} that a sync takes out.")
    confirm: str | None = Field(description="Send it back to have exactly these taken out.")


class Unusable(UsageError):
    """A refusal that comes with the columns, so that a page can let the user correct them."""

    def __init__(self, reason: str, layout: Layout) -> None:
        super().__init__(reason)
        self.understood = Understood(message=reason, **_understood(layout))


def start_import(
    viewer: Viewer, profiles: ProfileList, layout: Layout, new: NewImport
) -> runs.Outcome:
    """Store a list that has been read. A sync that is not confirmed is a dry run."""

    def store(dry_run: bool, digest: str | None = None) -> runs.Outcome:
        return runs.import_profiles(
            viewer.rt,
            profiles,
            new.workspace,
            sync_videos=new.sync_videos,
            dry_run=dry_run,
            created_by=viewer.user_id,
            sync=new.sync,
            leaving_digest=digest,
        )

    digest = new.confirm
    if new.dry_run or (new.sync and not digest):
        outcome = store(dry_run=True)
        if new.dry_run or outcome.leaving:
            return outcome
        digest = outcome.leaving_digest
    with viewer.rt.db.transaction():
        outcome = store(False, digest)
        if outcome.run_id:
            left = [f"Taken out: {len(outcome.leaving):,} accounts."] if outcome.leaving else []
            keep_notes(viewer.rt, outcome.run_id, layout.describe() + outcome.notes + left)
    return outcome


def reasons_to_wait(viewer: Viewer, profiles: ProfileList) -> list[str]:
    """Why platforms that the list names cannot be read now."""
    accounts = (account for entry in profiles.entries for account in entry.accounts)
    names = sorted({link.platform for link in accounts if isinstance(link, Link)})
    reasons = (PLATFORMS[name].reads(viewer.rt).why_unread() for name in names)
    return [f"{reason} Its profiles wait until that changes." for reason in reasons if reason]


def about_leaving(outcome: runs.Outcome) -> str:
    warning = " Accounts in bad rows count as lacking." if outcome.bad_rows else ""
    verb = "were" if outcome.run_id else "would be"
    return f"{len(outcome.leaving):,} accounts that the list lacks {verb} taken out.{warning}"


def import_profiles(viewer: Viewer, new: NewImport) -> Imported:
    """Start tracking the profiles in a list"""
    given = [
        one for one in (new.text.strip() and new.text.encode(), new.file, new.file_base64) if one
    ]
    if len(given) != 1:
        raise UsageError("Either paste a list or choose a file.")
    try:
        profiles, layout = read_list(given[0], new.choices(), _MOST_ROWS)
    except Unclear as doubt:
        raise Unusable(_for_request(str(doubt)), doubt.layout) from None
    except UsageError as error:
        raise UsageError(_for_request(str(error))) from None
    outcome = start_import(viewer, profiles, layout, new)
    bad_rows, duplicate_rows = (
        [BadRow(line=n, text=text, reason=_for_request(why)) for n, text, why in rows[:_ROWS_SHOWN]]
        for rows in (outcome.bad_rows, outcome.repeated)
    )
    if not outcome.is_usable:
        reasons = (f"Line {row.line}: {row.reason}." for row in bad_rows[:3])
        raise Unusable(" ".join(["The list has no usable row.", *reasons]), layout)
    leaving = [about_leaving(outcome)] if outcome.leaving else []
    return Imported(
        message=" ".join([outcome.summary, *leaving, *reasons_to_wait(viewer, profiles)]),
        id=outcome.run_id,
        queued=outcome.queued,
        watched=outcome.watched,
        duplicates=outcome.duplicates,
        bad_rows=bad_rows,
        duplicate_rows=duplicate_rows,
        leaving=[Leaver(**each._asdict()) for each in outcome.leaving[:_LEAVERS_SHOWN]],
        confirm=outcome.leaving_digest if leaving and not outcome.run_id else None,
        **_understood(layout, *outcome.notes),
    )


def _for_request(advice: str) -> str:
    return re.sub(r"--[a-z-]+", lambda option: _FIELDS.get(option[0], option[0]), advice)


def _understood(layout: Layout, *notes: str) -> dict[str, Any]:
    columns = []
    for block, found in layout.blocks[:_BLOCKS_SHOWN]:
        for column in found:
            is_distinct = column.heading and block.headings.count(column.heading) == 1
            columns.append(
                ListColumn(
                    letter=column.letter,
                    heading=column.heading[:200],
                    key=column.heading
                    if is_distinct and not column.heading[200:]
                    else column.letter,
                    role=column.role,
                    samples=[cell[:80] for cell in column.cells[:3]],
                )
            )
    remarks = [*map(_for_request, layout.remarks()), *notes]
    return {"columns": columns, "sheets": layout.sheets, "notes": remarks}

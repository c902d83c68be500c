"""Rosters in many layouts give exactly the accounts meant, or are refused."""

import csv
import io
import random

from chalicelib.core.errors import PostboxError
from tests.support.lists import Read, workbook

HEADINGS = {
    "instagram": ["Instagram", "IG handle", "instagram_url", "Insta", "INSTAGRAM NAME", "Perfil"],
    "youtube": ["YouTube", "YT channel", "YouTube-Kanal", "youtubeLink", "Chaîne"],
}
FORMS = {
    "instagram": ["{}", "@{}", "https://www.instagram.com/{}/?igsh=1", "instagram.com/{}"],
    "youtube": ["{}", "@{}", "https://youtube.com/@{}/videos"],
}
NAMES = ["Uma", "Vic Reed", "Wen, Jr.", "Zoë", "YouTube", 'Al "Ace" Ng', "Link"]
FIELDS = {
    "Name": lambda rng: rng.choice(NAMES),
    "Fee": lambda rng: rng.choice(["1,200.50", "900", "TBD", ""]),
    "Niche": lambda rng: rng.choice(["food", "travel; tech", "diy"]),
    "TikTok": lambda rng: f"@stranger{rng.randrange(99)}",
    "Notes": lambda rng: rng.choice(["", "rival of instagram.com/stranger", "ask\n@stranger"]),
    "Campaign post": lambda rng: f"https://instagram.com/stranger{rng.randrange(99)}/p/Abc/",
    "Instagram followers": lambda rng: rng.choice(["1.2M", "98000"]),
}


def make_roster(rng):
    """The rows, and each account with its row's number."""
    rows, meant = [], []
    if rng.random() < 0.3:
        rows += [["Roster, spring"], []]
    for _ in range(rng.choice([1, 1, 1, 2])):
        platforms = rng.sample(list(HEADINGS), rng.randint(1, 2))
        columns = platforms + rng.sample(list(FIELDS), rng.randint(1, 5))
        rng.shuffle(columns)
        # A sheet may have one heading in a foreign word, if it is the only column of links.
        is_foreign = not meant and len(platforms) == 1 and rng.random() < 0.2
        words = {
            p: HEADINGS[p][-1] if is_foreign else rng.choice(HEADINGS[p][:-1]) for p in platforms
        }
        forms = {p: FORMS[p][2:] if is_foreign else rng.sample(FORMS[p], 2) for p in platforms}
        rows.append([words.get(column, column) for column in columns])
        for index in range(rng.randint(1, 12)):
            cells = []
            for column in columns:
                if column in FIELDS:
                    cells.append(FIELDS[column](rng))
                elif index and rng.random() < 0.2:
                    cells.append(rng.choice(["", "n/a", "TBD"]))
                else:
                    handle = f"{rng.choice(['kiln', 'loom.', 'oak_'])}{rng.randrange(30)}"
                    cells.append(rng.choice(forms[column]).format(handle))
                    meant.append((len(rows) + 1, "@" * (column == "youtube") + handle))
            rows.append(cells)
            rows += [[]] * (rng.random() < 0.05)
        rows += [[]] * rng.randint(1, 2)
    return rows, meant


def save(rows, rng):
    if rng.random() < 0.1:
        return workbook(Roster=rows)
    width, out = max(map(len, rows)) * rng.randint(0, 1), io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(out, delimiter=rng.choice(",;\t"), quoting=quoting)
    writer.writerows(row + [""] * (width - len(row)) for row in rows)
    return out.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def test_the_accounts_are_those_meant_and_every_row_is_accounted_for():
    refused = []
    for seed in range(1000):
        rng = random.Random(seed)
        rows, meant = make_roster(rng)
        try:
            read = Read(save(rows, rng))
        except PostboxError:
            refused.append(seed)
            continue
        assert read.lines == meant, (seed, rows, read.told)
        accounted = [entry.line for entry in read.list.entries] + read.layout.skipped
        assert sorted(accounted) == [n for n, cells in enumerate(rows, 1) if any(cells)], seed
    assert len(refused) < 100, refused  # Refusing everything would be no answer.

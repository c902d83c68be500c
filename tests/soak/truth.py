"""Instagram as it really is in the simulation, and the ways in which a collector lies about it."""

from dataclasses import dataclass, field

LIES = ("zero", "largest number", "another account", "thousandth", "not found", "wrong id")
EVENTS = ("viral jump", "purge", "rename", "takeover")


@dataclass(eq=False)
class Account:
    id: str
    handle: str | None
    followers: list = field(default_factory=list)  # By the day's number.
    event: str | None = None


class World:
    """Accounts of 10 to 10 million followers. Each has at most one event."""

    def __init__(self, chance, profiles):
        self.chance = chance
        self.tracked = [
            Account(str(1000 + n), f"user{n}", [round(10 ** chance.uniform(1, 7))])
            for n in range(profiles)
        ]
        self.by_handle = {account.handle: account for account in self.tracked}

    def next_day(self, events):
        """Let every account drift, and return those that each kind of event befalls."""
        for account in {*self.tracked, *self.by_handle.values()}:
            account.followers.append(account.followers[-1])
        for account in self.tracked:
            count = account.followers[-1]
            # Small accounts swing widely for their size.
            drift = self.chance.gauss(0.002, 0.01) * count + self.chance.gauss(0, 3) * count**0.3
            account.followers[-1] = max(1, round(count + drift))
        quiet = [each for each in self.tracked if not each.event and each.followers[-1] > 10_000]
        struck = self.chance.sample(quiet, events * len(EVENTS))
        for account, event in zip(struck, EVENTS * events, strict=True):
            self._befall(account, event)
        return struck

    def _befall(self, account, event):
        account.event = event
        if event in ("viral jump", "purge"):
            factors = (1.8, 6) if event == "viral jump" else (0.3, 0.7)
            account.followers[-1] = round(account.followers[-1] * self.chance.uniform(*factors))
        elif event == "rename":
            del self.by_handle[account.handle]
            account.handle += ".new"
            self.by_handle[account.handle] = account
        else:
            # Some strangers are as large as the account that they replace.
            count = self.chance.choice([0, 40, account.followers[-1] + 1, 25_000_000])
            counts = [count] * len(account.followers)
            stranger = Account(f"9{account.id}", account.handle, counts, "stranger")
            self.by_handle[account.handle], account.handle = stranger, None

    def report(self, handle, lie):
        """What a collector sends beyond the usual result. None is `not_found`."""
        account = self.by_handle.get(handle)
        if account is None or lie == "not found":
            return None
        true = {"followers_count": account.followers[-1], "external_id": account.id}
        other = self.chance.choice([each for each in self.tracked[:9] if each is not account])
        return (
            true
            | {
                None: {},
                "zero": {"followers_count": 0},
                "largest number": {"followers_count": 2**63 - 1},
                "thousandth": {"followers_count": account.followers[-1] // 1000},
                "wrong id": {"external_id": other.id},
                "another account": {
                    "canonical_url": f"https://www.instagram.com/not.{handle}/",
                    "followers_count": other.followers[-1],
                    "external_id": other.id,
                },
            }[lie]
        )

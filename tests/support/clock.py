from datetime import UTC, datetime, timedelta


class FakeClock:
    def __init__(self, now=datetime(2027, 3, 10, 12, 0, tzinfo=UTC)):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **amount):
        self.now += timedelta(**amount)

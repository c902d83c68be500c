"""A person's Chromium with the extension in it."""

import time

from tests.platforms.instagram.extension.servers import INSTAGRAM_HOST
from tests.support.chromium import launch_options


class Browser:
    def __init__(self, playwright, extension, profile_folder, instagram):
        self._chromium = playwright.chromium
        self._profile_folder = profile_folder
        self._options = launch_options(
            f"--load-extension={extension}",
            "--ignore-certificate-errors",
            stand_ins={INSTAGRAM_HOST: instagram.server_port},
        )
        self.errors = []

    def open(self):
        """Start the browser, and show the set-up page as `page`."""
        self.context = self._chromium.launch_persistent_context(
            self._profile_folder, ignore_default_args=["--disable-extensions"], **self._options
        )
        self.page = self.context.pages[0]
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", lambda error: self.errors.append(error))
        worker = self.until(lambda: self.context.service_workers)[0]
        self.page.goto(worker.url.replace("background.js", "setup.html"))
        self.page.get_by_role("heading", name="Connection").wait_for()

    def close(self):
        self.context.close()

    def until(self, condition, seconds=60):
        """Like `eventually`, but Playwright goes on working: a new tab waits for it."""
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "it did not happen in time"
            self.wait(0.05)
        return value

    def wait(self, seconds):
        self.page.wait_for_timeout(seconds * 1000)

    def see(self, text):
        self.page.get_by_text(text).locator("visible=true").first.wait_for()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def enter(self, address, token):
        self.page.get_by_label("Postbox address").fill(address)
        self.page.get_by_label("Collector token").fill(token)

    def start_for_the_first_time(self):
        self.press("Start")
        self.page.get_by_label("I understand").check()
        self.press("Accept and start")

    def stored(self, key):
        return self.page.evaluate("async (key) => (await chrome.storage.local.get(key))[key]", key)

    def store(self, **values):
        self.page.evaluate("(values) => chrome.storage.local.set(values)", values)

    def set_limits(self, seconds_apart=0, per_day=500, page_seconds=60):
        """The form refuses a pace that is quick enough for tests."""
        limits = {"secondsApart": seconds_apart, "perDay": per_day, "pageSeconds": page_seconds}
        self.store(limits=limits)

    def badge(self):
        return self.page.evaluate("chrome.action.getBadgeText({})")

    def instagram_tabs(self):
        return self.page.evaluate(f"chrome.tabs.query({{url: 'https://{INSTAGRAM_HOST}/*'}})")

    def kill_service_worker(self):
        session = self.context.new_cdp_session(self.page)
        session.send("ServiceWorker.enable")
        session.send("ServiceWorker.stopAllWorkers")
        session.detach()

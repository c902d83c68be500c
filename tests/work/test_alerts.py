import json

import pytest
from moto import mock_aws
from moto.core import DEFAULT_ACCOUNT_ID
from moto.sns import sns_backends

from chalicelib.core import aws
from chalicelib.core.errors import PostboxError
from chalicelib.work.alerts import clear_alert, raise_alert
from tests.support.http_stand_in import stand_in


@pytest.fixture
def mailbox(rt):
    """A function that returns the subjects published to the alert topic."""
    aws._session.cache_clear()
    with mock_aws():
        arn = rt.settings.alert_topic_arn = rt.aws("sns").create_topic(Name="alerts")["TopicArn"]
        topic = sns_backends[DEFAULT_ACCOUNT_ID]["us-east-1"].topics[arn]
        yield lambda: [notification[2] for notification in topic.sent_notifications]
    aws._session.cache_clear()


def test_a_critical_alert_is_mailed_once_at_its_start_and_once_at_recovery(rt, command, mailbox):
    raise_alert(rt, "mild", "warning", "Not mailed")
    raise_alert(rt, "disk\n", "warning", "Filling up")
    for _ in range(2):
        raise_alert(rt, "disk\n", "critical", "Full")
        command("alerts:send")
    for key in ("disk\n", "disk\n", "mild"):
        clear_alert(rt, key)
        command("alerts:send")
    assert mailbox() == ["Postbox local: ALERT disk?", "Postbox local: RECOVERED disk?"]
    assert len(json.loads(command("alerts:list", format="json").out)) == 2


def test_without_a_topic_the_alert_is_logged(rt, command, caplog):
    raise_alert(rt, "disk", "critical", "Full")
    command("alerts:send")
    assert "Postbox local: ALERT disk. Full" in caplog.text


def test_a_failing_webhook_is_retried_without_repeating_the_mail(rt, command, mailbox, monkeypatch):
    raise_alert(rt, "disk", "critical", "<!channel> & co")
    with stand_in() as slack:
        monkeypatch.setenv("ALERT_WEBHOOK_URL", f"{slack.url}/secret")
        with pytest.raises(PostboxError, match="answered 404") as failure:
            command("alerts:send")
        assert "secret" not in str(failure.value)
        slack.replies["/secret"] = (200, {}, b"ok")
        command("alerts:send"), command("alerts:send")
    text = "Postbox local: ALERT disk\n&lt;!channel&gt; &amp; co"
    assert [json.loads(body)["text"] for _, body in slack.requests] == [text, text]
    assert len(mailbox()) == 1

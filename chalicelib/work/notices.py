"""Delivers the announcements of critical alerts. What fails stays and is tried again."""

import html
import logging
import re

from botocore.exceptions import BotoCoreError, ClientError

from chalicelib.core.errors import PostboxError
from chalicelib.core.http import prepare, send
from chalicelib.core.runtime import Runtime
from chalicelib.work.run import Run

log = logging.getLogger(__name__)

_SNS_SUBJECT_LENGTH = 99
_WEBHOOK_SECONDS = 10


def send_notices(run: Run) -> None:
    db = run.rt.db
    problems: dict[str, str] = {}
    notices = db.execute("select id, channel, subject, body from alert_notices order by id")
    for notice_id, channel, subject, body in notices.fetchall():
        # After a failure the channel's later notices wait, so a recovery never overtakes its alert.
        if channel in problems or run.out_of_time:
            continue
        title = f"Postbox {run.rt.settings.postbox_stage or 'local'}: {subject}"
        try:
            sent = (_mail if channel == "mail" else _post)(run.rt, title, body)
        except (BotoCoreError, ClientError, PostboxError) as error:
            problems[channel] = str(error)
            continue
        db.execute("delete from alert_notices where id = %s", [notice_id])
        run.counts[channel] += sent
    if problems:
        raise PostboxError("; ".join(f"{channel}: {why}" for channel, why in problems.items()))


def _mail(rt: Runtime, title: str, body: str) -> bool:
    if rt.settings.alert_topic_arn is None:
        log.error("%s. %s", title, body)
    else:
        # SNS refuses a subject with line breaks or control characters.
        subject = re.sub(r"[^ -~]", "?", title)[:_SNS_SUBJECT_LENGTH]
        rt.aws("sns").publish(TopicArn=rt.settings.alert_topic_arn, Subject=subject, Message=body)
    return True


def _post(rt: Runtime, title: str, body: str) -> bool:
    url = rt.secrets.alert_webhook_url
    if url is None:
        return False
    # Escaping &, < and > keeps Slack from reading mentions and links into users' text.
    message = {"text": html.escape(f"{title}\n{body}", quote=False), "mrkdwn": False}
    try:
        reply = send(prepare("POST", url, json=message), _WEBHOOK_SECONDS)
    except ValueError:
        # The library's message quotes the address, which is the secret.
        raise PostboxError("ALERT_WEBHOOK_URL is malformed") from None
    if reply.status == 0:
        raise PostboxError(f"ALERT_WEBHOOK_URL failed with {reply.summary}")
    if reply.status >= 300:
        raise PostboxError(f"ALERT_WEBHOOK_URL answered {reply.status}")
    return True

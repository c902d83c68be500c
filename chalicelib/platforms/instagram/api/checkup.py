"""Tries the token on the operator's own account, and names the step that is missing."""

from chalicelib.platforms.instagram.api.client import Api
from chalicelib.platforms.instagram.api.replies import Answer
from chalicelib.platforms.instagram.api.state import Trouble

CALLS = 2

_BAD_TOKEN = (
    "INSTAGRAM_ACCESS_TOKEN is invalid or has expired ({}). Make a new one through Facebook Login;"
    " a token of Instagram Login will not do. A system user's token need not expire."
)
_NO_PERMISSION = (
    "The token lacks a permission ({}). Make a new one with instagram_basic,"
    " instagram_manage_insights and pages_read_engagement, and also ads_read if your role on the"
    " Facebook Page comes from a business portfolio."
)
_WRONG_ACCOUNT = (
    "INSTAGRAM_USER_ID is not an Instagram professional account that this token may use ({})."
    " Take the id that the linked Facebook Page gives as instagram_business_account. It begins"
    " with 17841, and is not the Page's own id."
)
_UNKNOWN = (
    "Meta's API gave an answer that Postbox does not know ({}). Check INSTAGRAM_API_URL: Meta"
    " retires each version after about two years."
)


def check_up(api: Api) -> Trouble | str:
    """What stands in the way, or else the username of the operator's account."""
    own = api.get("username")
    if own.verdict != "ok":
        return trouble_from(own)
    username = own.data.get("username")
    if not isinstance(username, str):
        return Trouble("broken", _WRONG_ACCOUNT.format("it has no username"))
    # The operator's own account may be age-gated, and so unseen. Instagram's own never is.
    for handle in (username, "instagram"):
        discovered = api.get(f"business_discovery.username({handle}){{followers_count}}")
        if discovered.verdict != "unseen":
            break
    return username if "business_discovery" in discovered.data else trouble_from(discovered)


def trouble_from(answer: Answer) -> Trouble:
    match answer.verdict:
        case "throttled":
            return Trouble("throttled", f"Meta is throttling this app ({answer.summary}).")
        case "passing" | "too_much":
            return Trouble("unavailable", f"Meta's API is not answering ({answer.summary}).")
        case "bad_token":
            return Trouble("broken", _BAD_TOKEN.format(answer.summary))
        case "no_permission":
            return Trouble("broken", _NO_PERMISSION.format(answer.summary))
        case "bad_request" | "unseen":
            return Trouble("broken", _WRONG_ACCOUNT.format(answer.summary))
        case _:
            return Trouble("broken", _UNKNOWN.format(answer.summary))

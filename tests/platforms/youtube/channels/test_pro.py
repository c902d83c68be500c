import pytest

from chalicelib.commands.table import youtube as section
from chalicelib.platforms.youtube.channels.sync_modes import set_mode
from chalicelib.platforms.youtube.channels.updates import update_channels
from tests.support.youtube import column, sync_new_channels, track

ACTIVATE, REPAIR = "youtube:auto-activate-pro", "youtube:repair-pro-sync"
PRO = "select id from social_profiles where pro_enabled order by id"
WORK = "select kind, payload from tasks where queue <> 'thumbnails' order by id"


def test_auto_pro_is_off_until_enabled_and_takes_the_largest_unlocked_channels(
    rt, youtube, command
):
    sizes = (999_000, 1_000_000, 2_000_000, 3_000_000)
    update_channels(rt, track(rt, *(youtube.world.add_channel(subscribers=n) for n in sizes)))
    command("youtube:disable-sync", profile_id=4)
    assert "disabled" in command(ACTIVATE).out
    rt.settings.youtube_pro_auto_activation_enabled = True
    assert command(ACTIVATE, dry_run=True).counts == {"channels": 2}
    assert column(rt, PRO) == []
    rt.settings.youtube_pro_max_new_per_run = 1
    assert command(ACTIVATE).out == "Activated 1 PRO channels.\n"
    assert rt.db.execute(WORK).fetchall() == [
        ("first_video_sync", {"profile_ids": [3]}),
        ("find_related_channels", {"profile_id": 3}),
    ]
    query = (
        "select auto_sync_enabled, video_tracking_start_date, requested_by from youtube_video_syncs"
    )
    assert rt.db.execute(query).fetchall() == [(True, rt.today(), None)]
    for _ in range(3):
        command(ACTIVATE, min_followers=5)
    assert column(rt, PRO) == [1, 2, 3]


@pytest.mark.parametrize("before", [["pro"], ["pro", "standard"], ["pro", "off"], []])
def test_auto_pro_leaves_a_channel_that_was_saved_as_standard(rt, youtube, command, before):
    channels = [youtube.world.add_channel(subscribers=2_000_000) for _ in range(2)]
    chosen, untouched = track(rt, *channels)
    update_channels(rt, [chosen, untouched])
    for mode in [*before, "standard"]:
        set_mode(rt, chosen, mode, requested_by=1)
    rt.settings.youtube_pro_auto_activation_enabled = True
    command(ACTIVATE)
    assert column(rt, PRO) == [untouched]


def test_the_repair_respects_the_lock_and_queues_only_what_is_missing(rt, youtube, command, clock):
    sync_new_channels(rt, youtube, 1, 1, pro=True)
    track(rt, youtube.world.add_channel(), pro=True)
    started = rt.today()
    clock.advance(days=1)
    rt.db.execute("update youtube_video_syncs set auto_sync_enabled = false, requested_by = 1")
    rt.db.execute(
        "update social_profiles set pro_auto_activation_blocked_at = created_at where id = 2"
    )
    rt.db.execute(
        "update social_profiles set related_channels_searched_at = created_at where id = 3"
    )
    assert command(REPAIR, dry_run=True).counts == command(REPAIR).counts == {"channels": 2}
    assert rt.db.execute(WORK).fetchall() == [
        ("first_video_sync", {"profile_ids": [3]}),
        ("find_related_channels", {"profile_id": 1}),
    ]
    syncs = [row[:4] for row in rt.db.execute("select * from youtube_video_syncs order by 1")]
    assert syncs == [(1, True, started, None), (2, False, started, 1), (3, True, rt.today(), None)]
    assert command(REPAIR).counts == {"channels": 0}


@pytest.mark.parametrize(
    "entry",
    [entry for entry in section.COMMANDS if entry.schedule and "prune" not in entry.name],
    ids=lambda entry: entry.name,
)
def test_without_a_key_scheduled_commands_say_so_and_do_nothing(
    rt, youtube, command, monkeypatch, entry
):
    sync_new_channels(rt, youtube, 1, pro=True)
    monkeypatch.delenv("YOUTUBE_API_KEYS")
    rt.settings.public_url, rt.settings.youtube_pro_auto_activation_enabled = youtube.url, True
    assert "YOUTUBE_API_KEYS" in command(entry.name, **entry.scheduled_options).out
    assert not youtube.requests and rt.db.execute(WORK).fetchall() == []

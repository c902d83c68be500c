"""How the command line reads options. Nothing is run."""

import click
import pytest

from chalicelib.cli import postbox
from chalicelib.commands.table import COMMANDS

WITH_VALUE = [
    (name, option.opts[0])
    for name, command in postbox.commands.items()
    for option in command.params
    if isinstance(option, click.Option) and not isinstance(option.type, click.types.BoolParamType)
]


def parsed(name, *arguments):
    return postbox.commands[name].make_context(name, list(arguments)).params


def test_no_option_can_be_given_without_its_value():
    assert len(WITH_VALUE) > len(COMMANDS)
    for name, option in WITH_VALUE:
        with pytest.raises(click.BadOptionUsage, match=f"'{option}' requires an argument"):
            parsed(name, option)


@pytest.mark.parametrize(
    ("line", "blamed"),
    [
        ("watchers:import - --workspace --dry-run", "--workspace"),
        ("read:token client --workspace --expires=2030-01-01", "--workspace"),
        ("youtube:calculate-video-scores --profile-id --force", "--profile-id"),
        ("dashboard:rollup-leaderboards --date --dry-run", "--date"),
    ],
)
def test_the_next_option_is_not_taken_for_a_missing_value(line, blamed):
    with pytest.raises(click.BadParameter) as refusal:
        parsed(*line.split())
    assert refusal.value.param.opts == [blamed]


@pytest.mark.parametrize("video_id", ["-2C5e0wSPnI", "--C5e0wSPnI"])
def test_a_video_id_may_start_with_dashes(video_id):
    for arguments in (["--video-id", video_id], [f"--video-id={video_id}"]):
        assert parsed("youtube:mark-short", *arguments)["video_id"] == video_id

"""Profiles, their content and the boards."""

from chalicelib.web.declared.kinds import Change, Page, Read, Subject

SUBJECT = Subject(
    for_readers=(
        Read("list_profiles", "/profiles", "actions.profiles:list_profiles", "profiles"),
        Read("show_profile", "/profiles/{id}", "actions.profiles:show_profile"),
        Read(
            "list_publishing",
            "/profiles/{id}/publishing",
            "actions.youtube_videos:list_publishing",
            "publishing",
        ),
        Read(
            "list_related",
            "/profiles/{id}/related",
            "actions.youtube_videos:list_related",
            "related",
        ),
        Read("list_posts", "/posts", "actions.instagram:list_posts", "posts"),
        Read("list_videos", "/videos", "actions.youtube_videos:list_videos", "videos"),
        Read("list_leaderboard", "/leaderboard", "actions.daily:list_leaderboard", "leaderboard"),
        Read("list_coverage", "/coverage", "actions.youtube_videos:list_coverage", "coverage"),
    ),
    changes=(
        Change(
            "rescrape_profile",
            "/profiles/{id}/rescrape",
            "actions.profile_changes:rescrape_profile",
        ),
        Change("set_tracking", "/profiles/{id}/tracking", "actions.profile_changes:set_tracking"),
        Change("set_blocked", "/profiles/{id}/block", "actions.profile_changes:set_blocked"),
        Change(
            "set_video_sync", "/profiles/{id}/video-sync", "actions.youtube_videos:set_video_sync"
        ),
        Change(
            "unwatch_profile", "/profiles/{id}/unwatch", "actions.profile_changes:unwatch_profile"
        ),
        Change("mark_short", "/videos/{id}/short", "actions.youtube_videos:mark_short"),
    ),
    reader_pages=(
        Page("/social-profiles", "profile_list:profile_list"),
        Page("/social-profiles/{id}", "creator_pages:profile"),
        Page("/social-profiles/{id}/picture", "creator_pages:picture"),
        Page("/leaderboards", "creator_pages:leaderboards"),
        Page("/compare", "compare_page:compare"),
        Page("/coverage", "creator_pages:coverage"),
    ),
)

"""Running the installation"""

from chalicelib.commands.definitions import FORMAT, YES, Command, Option

_WHICH_TASKS = (
    Option("--queue", "Only this queue's tasks."),
    Option("--id", "Only this task.", int, multiple=True),
)

COMMANDS = (
    Command(
        "db:migrate",
        "commands.upkeep:migrate",
        "Create or update the tables and stored functions.",
        exclusive=False,
        requestable=False,
        needs_current_schema=False,
    ),
    Command(
        "db:prune",
        "commands.upkeep:prune",
        "Delete finished jobs and imports, usage, runs and alerts that are past their retention.",
        schedule="40 2 * * *",
        heartbeat="db_prune",
    ),
    Command(
        "runs:list",
        "commands.history:list_runs",
        "Show each command's latest run.",
        (Option("--command", "Show this command's latest hundred runs instead."), FORMAT),
        exclusive=False,
    ),
    Command(
        "schedule:catch-up",
        "commands.scheduling:catch_up",
        "Make up missed runs, resume paused ones and try failed ones again.",
        schedule="* * * * *",
        heartbeat="scheduler",
        exclusive=False,  # One long run that it resumes must not hold up the others.
        aws_access=("storage", "alert_topic"),
    ),
    Command(
        "tasks:dispatch",
        "commands.dispatch:sweep",
        "Send waiting tasks to their queues, and again those whose message or worker was lost.",
        schedule="* * * * *",
        heartbeat="task_dispatch",
        seconds=120,
    ),
    Command(
        "tasks:waiting",
        "commands.history:list_waiting_tasks",
        "List the tasks that wait, with why, since when and until when.",
        (Option("--put-off", "Leave out those that are merely in line.", bool), FORMAT),
        exclusive=False,
    ),
    Command(
        "tasks:dead",
        "commands.dead_tasks:list_dead",
        "List the tasks that used up their tries, with their errors.",
        (*_WHICH_TASKS, FORMAT),
        exclusive=False,
    ),
    Command(
        "tasks:retry",
        "commands.dead_tasks:retry",
        "Give dead tasks a fresh set of tries: all of them, or those selected.",
        _WHICH_TASKS,
    ),
    Command(
        "tasks:discard",
        "commands.dead_tasks:discard",
        "Delete dead tasks: all of them, or those selected. Without --id it asks first.",
        (*_WHICH_TASKS, YES),
    ),
    Command(
        "health:check-daily-scrapes",
        "commands.status:check_daily_scrapes",
        "Check that readings keep arriving. Alert, and exit 1, if they do not.",
        (Option("--alert-only", "Exit 0 even if a check fails.", bool), FORMAT),
        schedule="50 * * * *",
        scheduled_options={"alert_only": True},
        heartbeat="daily_scrapes_check",
        seconds=120,
    ),
    Command(
        "alerts:list",
        "commands.history:list_alerts",
        "List open alerts, then the latest cleared ones.",
        (FORMAT,),
        exclusive=False,
    ),
    Command(
        "alerts:send",
        "commands.status:review_and_send_alerts",
        "Bring open alerts up to date, and deliver the mail and webhook posts of critical ones.",
        schedule="* * * * *",
        heartbeat="alerts_send",
        seconds=120,
        aws_access=("alert_topic",),
    ),
)

TASKS: dict[str, str] = {}

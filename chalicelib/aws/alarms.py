"""CloudWatch alarms. They mail the alert topic when Postbox itself may be unable to."""

from chalicelib.aws.project import Template
from chalicelib.core.logs import METRIC_NAMESPACE

_NAME = {"Fn::Sub": "postbox-${Stage}"}  # Of the REST API and of the database.


def _alarm(
    description: str, metric: str, dimension: str, value: Template, **overrides: object
) -> Template:
    """By default, it goes off when the metric has been above zero in the last five minutes."""
    namespace, _, name = metric.rpartition("/")
    properties = {
        "AlarmDescription": description,
        "Namespace": namespace,
        "MetricName": name,
        "Dimensions": [{"Name": dimension, "Value": value}],
        "Statistic": "Maximum",
        "Period": 300,
        "EvaluationPeriods": 1,
        "ComparisonOperator": "GreaterThanThreshold",
        "Threshold": 0,
        "TreatMissingData": "notBreaching",
        "AlarmActions": [{"Ref": "AlertTopicArn"}],
        "OKActions": [{"Ref": "AlertTopicArn"}],
    }
    return {"Type": "AWS::CloudWatch::Alarm", "Properties": properties | overrides}


def _own(description: str, metric: str, **overrides: object) -> Template:
    metric = f"{METRIC_NAMESPACE}/{metric}"
    return _alarm(description, metric, "Stage", {"Ref": "Stage"}, **overrides)


def dead_letter_alarm(queue: str) -> Template:
    return _alarm(
        "A worker could not record a task's outcome; see its log. The task is sent again.",
        "AWS/SQS/ApproximateNumberOfMessagesVisible",
        "QueueName",
        {"Fn::GetAtt": [queue, "QueueName"]},
    )


STAGE_ALARMS = {
    "DeadTasksAlarm": _own("Tasks have used up their tries. See tasks:dead.", "DeadTasks"),
    "ApiErrorsAlarm": _own("The API failed a request. See its log.", "ApiErrors", Statistic="Sum"),
    "SilentSchedulerAlarm": _own(
        "The scheduler has not run for ten minutes.",
        "SchedulerHeartbeat",
        Statistic="Sum",
        EvaluationPeriods=2,
        ComparisonOperator="LessThanThreshold",
        Threshold=1,
        TreatMissingData="breaching",
    ),
    "GatewayErrorsAlarm": _alarm(
        "Requests fail at the gateway: the API function is throttled, too slow or broken.",
        "AWS/ApiGateway/5XXError",
        "ApiName",
        _NAME,
        Statistic="Sum",
        Threshold=10,
    ),
    "DatabaseSpaceAlarm": _alarm(
        "The database has under 1 GB free. Raise DatabaseMaxGigabytes.",
        "AWS/RDS/FreeStorageSpace",
        "DBInstanceIdentifier",
        _NAME,
        Statistic="Minimum",
        ComparisonOperator="LessThanThreshold",
        Threshold=10**9,
    ),
}

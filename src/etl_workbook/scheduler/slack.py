"""Task callbacks that post to a Slack webhook. With no webhook set, they send nothing."""

import html
import logging

import requests
from airflow.sdk import Context, Variable

# Airflow hides a variable with "secret" in its name, in logs and in its UI.
WEBHOOK_VARIABLE = "slack_webhook_secret"
LONGEST_MESSAGE = 3000
log = logging.getLogger(__name__)


def report_success(context: Context) -> None:
    """Send what the task returned."""
    task = context["ti"]
    send(f"{task.dag_id} succeeded ({task.run_id}). {task.xcom_pull(task_ids=task.task_id)}")


def report_failure(context: Context) -> None:
    """Send the cause. Airflow calls this once the task has no retries left."""
    task = context["ti"]
    cause = context.get("exception") or "It was stopped from outside."
    send(f"{task.dag_id} failed in {task.task_id} ({task.run_id}). {cause}")


def send(text: str) -> None:
    """A message that cannot be sent is logged, and does not change how the run ends."""
    webhook = Variable.get(WEBHOOK_VARIABLE, default=None)
    if not webhook:
        log.info("No Slack message was sent, as the variable %s is not set.", WEBHOOK_VARIABLE)
        return
    # Slack reads <!channel> and <url|label> as commands, and an error can quote whatever the API said.
    message = {"text": html.escape(text[:LONGEST_MESSAGE], quote=False), "mrkdwn": False, "unfurl_links": False}
    try:
        requests.post(webhook.strip(), json=message, timeout=10).raise_for_status()
    except requests.RequestException as error:
        # The error's own text holds the webhook's address, which is its password.
        reason = type(error).__name__ if error.response is None else f"status {error.response.status_code}"
        log.warning("Slack did not take the message (%s). Check the variable %s.", reason, WEBHOOK_VARIABLE)
    else:
        log.info("A Slack message was sent.")

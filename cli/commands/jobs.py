from typing import Annotated

import typer

from cli.options import AsJson
from cli.output import follow, print_json, print_table, say

app = typer.Typer()
jobs_app = typer.Typer(help="List, retry and cancel jobs.", no_args_is_help=True)
app.add_typer(jobs_app, name="jobs")

JobId = Annotated[str, typer.Argument(help="As `wythe jobs list` shows it.")]
SHOWN = ("id", "kind", "state", "project_id", "model_id", "source_version_id", "version_id")


@app.command()
def watches(as_json: AsJson = False) -> None:
    """Show the models that are watched."""
    from service.runtime import Service
    from service.watches import list_watches

    with Service() as service:
        found, _ = list_watches(service, None)
    if as_json:
        columns = ("id", "project_id", "model_id", "model_name", "choices", "problem")
        print_json({"items": [{name: getattr(one, name) for name in columns} for one in found]})
    elif not found:
        say("No model is watched. Start with `wythe watch URL`.")
    else:
        choices = ("system", "rates", "classifier")
        rows = [
            (one.project_id, one.model_name, *map(one.choices.get, choices), one.problem)
            for one in found
        ]
        print_table(("Project", "Model", "System", "Rates", "Classifier", "Problem"), rows)


@jobs_app.command("list")
def list_jobs(
    state: Annotated[str | None, typer.Option(help="Such as failed or queued.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000)] = 20,
    as_json: AsJson = False,
) -> None:
    """Show the newest jobs, and why any failed or was skipped."""
    from service import jobs
    from service.runtime import Service

    with Service() as service:
        found, total = jobs.list_jobs(service, None, limit=limit, state=state and state.lower())
    if as_json:
        columns = (*SHOWN, "message", "result", "timings")
        items = [{name: getattr(job, name) for name in columns} for job in found]
        print_json({"items": items, "total": total})
    elif not found:
        say("There are no such jobs.")
    else:
        rows = [
            (
                job.id,
                f"{job.created_at.astimezone():%Y-%m-%d %H:%M}",
                job.kind,
                job.state,
                job.message or job.result.get("headline"),
            )
            for job in found
        ]
        print_table(("Job", "Queued", "Kind", "State", "Outcome"), rows)


@jobs_app.command()
def retry(job_id: JobId) -> None:
    """Run a failed or cancelled job again."""
    from service import jobs
    from service.access import operator
    from service.runtime import Service

    with Service() as service:
        member = operator(jobs.project_of_job(service, job_id))
        job = follow(service, jobs.retry_job(service, member, job_id))
    say(f"The job {job.state}." if job.state == "succeeded" else f"Skipped. {job.message}")


@jobs_app.command()
def cancel(job_id: JobId) -> None:
    """Stop a job that has not begun to publish."""
    from service import jobs
    from service.access import operator
    from service.runtime import Service

    with Service() as service:
        jobs.cancel_job(service, operator(jobs.project_of_job(service, job_id)), job_id)
    say("Cancelled.")

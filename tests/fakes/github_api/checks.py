"""Check runs and commit statuses."""

from dataclasses import dataclass, field
from datetime import datetime

from githubkit_schemas.v2022_11_28.models import (
    ReposOwnerRepoCheckRunsCheckRunIdPatchBodyAnyof0,
    ReposOwnerRepoCheckRunsCheckRunIdPatchBodyAnyof1,
    ReposOwnerRepoCheckRunsPostBodyOneof0,
    ReposOwnerRepoCheckRunsPostBodyOneof1,
    ReposOwnerRepoStatusesShaPostBody,
)

from tests.fakes.github_api import documents
from tests.fakes.github_api.calls import Refusal, Routes, invalid, not_found

routes = Routes("/repos/{owner}/{repo}")


@dataclass
class Run:
    id: int
    app_id: int
    name: str
    head: str
    external_id: str = ""
    conclusion: str | None = None
    completed_at: datetime | None = None
    title: str = ""
    summary: str = ""
    annotations: list = field(default_factory=list)
    actions: list = field(default_factory=list)


@dataclass(frozen=True)
class Status:
    id: int
    head: str
    context: str
    state: str
    description: str = ""


@routes.on("POST", "/check-runs", "token", 201)
def create_run(call):
    _require_app(call)
    body = call.body(ReposOwnerRepoCheckRunsPostBodyOneof0, ReposOwnerRepoCheckRunsPostBodyOneof1)
    if not call.github.has_commit(body["head_sha"]):
        raise Refusal(422, f"No commit found for SHA: {body['head_sha']}")
    run = Run(call.github.next_id(), call.grant.app_id, body["name"], body["head_sha"])
    _apply(call.github, run, body)
    call.github.runs.append(run)
    return documents.check_run(call.github, run)


@routes.on("PATCH", "/check-runs/{run_id:int}", "token")
def update_run(call, run_id):
    _require_app(call)
    run = _run(call, run_id)
    if run.app_id != call.grant.app_id:
        raise Refusal(403, "Invalid app_id: a check run can only be modified by the App that created it.")
    schemas = ReposOwnerRepoCheckRunsCheckRunIdPatchBodyAnyof0, ReposOwnerRepoCheckRunsCheckRunIdPatchBodyAnyof1
    _apply(call.github, run, call.body(*schemas))
    return documents.check_run(call.github, run)


@routes.on("GET", "/check-runs/{run_id:int}", "checks:read")
def get_run(call, run_id):
    return documents.check_run(call.github, _run(call, run_id))


@routes.on("GET", "/commits/{sha}/check-runs", "checks:read")
def list_runs(call, sha):
    runs = [
        run
        for run in call.github.runs
        if run.head == sha
        and call.query.get("check_name", run.name) == run.name
        and int(call.query.get("app_id", run.app_id)) == run.app_id
    ]
    if call.query.get("filter", "latest") == "latest":
        runs = list({(run.app_id, run.name): run for run in runs}.values())
    return call.page(
        runs[::-1],
        lambda run: documents.check_run(call.github, run),
        lambda page: {"total_count": len(runs), "check_runs": page},
    )


@routes.on("POST", "/statuses/{sha}", "statuses:write", 201)
def create_status(call, sha):
    body = call.body(ReposOwnerRepoStatusesShaPostBody)
    description = body.get("description") or ""
    if len(description) > 140:
        raise invalid({"field": "description", "code": "custom", "message": "description is too long"})
    call.github.add_status(sha, body.get("context", "default"), body["state"], description)
    return body


@routes.on("GET", "/commits/{sha}/status", "statuses:read")
def combined_status(call, sha):
    latest = {status.context: status for status in call.github.statuses if status.head == sha}
    return call.page(
        list(latest.values()),
        lambda status: {"context": status.context, "state": status.state, "target_url": None},
        lambda page: {"sha": sha, "total_count": len(latest), "statuses": page},
    )


def _require_app(call):
    if call.grant.app_id is None:
        raise Refusal(403, "You must authenticate via a GitHub App.")
    call.grant.require("checks:write")


def _run(call, run_id):
    run = next((run for run in call.github.runs if run.id == run_id), None)
    if run is None:
        raise not_found()
    return run


def _apply(github, run, body):
    output = body.get("output", {})
    if "output" in body and not ("title" in output and "summary" in output):
        raise invalid("output needs a title and a summary")
    if any(len(output.get(key, "").encode()) > 65_535 for key in ("summary", "text")):
        raise invalid({"field": "summary", "code": "custom", "message": "summary exceeds a bytesize of 65535"})
    if body.get("status") == "completed" and "conclusion" not in body:
        raise invalid({"field": "conclusion", "code": "missing_field"})
    if body.get("conclusion") == "stale":
        raise invalid("only GitHub may mark a run as stale")
    for annotation in output.get("annotations", []):
        _check_annotation(annotation)
    run.annotations += output.get("annotations", [])
    run.title, run.summary = output.get("title", run.title), output.get("summary", run.summary)
    run.external_id = body.get("external_id", run.external_id)
    run.actions = body.get("actions", run.actions)
    if "conclusion" in body:
        github.complete(run, body["conclusion"])


def _check_annotation(annotation):
    if not 1 <= annotation["start_line"] <= annotation["end_line"]:
        raise invalid({"field": "annotations", "code": "invalid"})
    if annotation["start_line"] != annotation["end_line"] and annotation.keys() & {"start_column", "end_column"}:
        raise invalid("columns need a start_line that equals end_line")
    if not 0 < len(annotation["message"].encode()) <= 65_536 or len(annotation.get("title", "")) > 255:
        raise invalid({"field": "annotations", "code": "invalid"})

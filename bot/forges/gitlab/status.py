"""The bot's commit status. GitLab makes it a job of a pipeline, so most of the work is choosing which."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import structlog

from bot.forges.forge import CHECK_NAME, CheckResult, Forbidden, Visibility
from bot.forges.gitlab.api import complaint, require
from bot.forges.gitlab.merge_request import MergeRequestApi
from bot.forges.gitlab.payloads import MergeRequest, Pipeline, Status
from bot.forges.gitlab.pipelines import Pipelines
from bot.forges.gitlab.quick_actions import storable

_NEUTRAL_PREFIX = "Not a full pass: "  # GitLab has no neutral state
_MAX_FIELD_CHARACTERS = 255
_PAUSES_AT_START = (1.0, 2.0)  # short, since the review waits for them
_PAUSES_AT_FINISH = (1.0, 2.0, 3.0, 4.0)
_CONFLICT_PAUSES = (0.5, 1.0, 2.0, 4.0)
_UNFINISHED = ("pending", "running")

_log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class _Place:
    sha: str
    ref: str | None
    pipeline_id: int | None  # without one GitLab takes the newest for the SHA and ref, or creates one

    def holds(self, status: Status) -> bool:
        same_pipeline = None in (self.pipeline_id, status.pipeline_id) or self.pipeline_id == status.pipeline_id
        return same_pipeline and (self.sha, self.ref) == (status.sha, status.ref)


@dataclass(frozen=True, slots=True)
class _Survey:
    merge_request: MergeRequest
    pipelines: Sequence[Pipeline]
    own: Sequence[Status]  # oldest first

    @property
    def verdicts(self) -> list[Status]:
        return [status for status in self.own if status.status in ("success", "failed")]


class CommitStatus:
    """Each call starts from what GitLab shows, so any process can end what another began."""

    def __init__(self, merge_request: MergeRequestApi, pipelines: Pipelines, head: str) -> None:
        self._merge_request = merge_request
        self._api = merge_request.api
        self._pipelines = pipelines
        self._head = head
        self._refused = False

    @property
    def shows(self) -> Visibility:
        """A fork's merge request gets a status only while it has a pipeline here, so none is promised."""
        return "nothing" if self._refused or self._merge_request.from_fork else "title"

    async def start(self) -> None:
        try:
            survey, pipeline_is_due = await self._await_pipeline(
                _PAUSES_AT_START, await self._merge_request.last_read()
            )
            if not pipeline_is_due and (place := self._place(survey)):
                self._refused = not await self._show(survey, place, "running", "Checking")
        except Forbidden as refusal:
            self._refused = True
            _log.warning("status not started", cause=str(refusal))

    async def finish(self, result: CheckResult) -> Visibility:
        state = "failed" if result.conclusion == "failure" else "success"
        description = _fit((_NEUTRAL_PREFIX if result.conclusion == "neutral" else "") + result.title)
        try:
            survey, _ = await self._await_pipeline(_PAUSES_AT_FINISH, await self._merge_request.read())
            place = self._place(survey)
            # The merge request may have got another pipeline since the status was started.
            await self._end_unfinished(survey, state, description, but=place)
            self._refused = not (place and await self._show(survey, place, state, description))
        except Forbidden as refusal:
            self._refused = True
            _log.warning("status not finished", cause=str(refusal))
        return self.shows

    async def cancel(self) -> None:
        try:
            await self._end_unfinished(await self._survey(), "canceled", "This review is no longer needed")
        except Forbidden as refusal:
            _log.warning("status not cancelled", cause=str(refusal))

    async def was_finished_by(self, moment: datetime) -> bool:
        survey = await self._survey_if_allowed()
        verdicts = survey.verdicts if survey else []
        # A comment's webhook may give its time in whole seconds.
        return any(status.finished_at and status.finished_at.replace(microsecond=0) <= moment for status in verdicts)

    async def is_displaced(self) -> bool:
        """Only the newest pipeline decides a merge, and one that is run again by hand starts without the status."""
        survey = await self._survey_if_allowed()
        place = survey and self._place(survey)
        return bool(survey and place and survey.verdicts and not any(map(place.holds, survey.own)))

    async def _survey_if_allowed(self) -> _Survey | None:
        try:
            return await self._survey(await self._merge_request.last_read())
        except Forbidden as refusal:
            _log.warning("statuses not read", cause=str(refusal))
            return None

    async def _survey(self, merge_request: MergeRequest | None = None) -> _Survey:
        merge_request = merge_request or await self._merge_request.read()
        pipelines = await self._pipelines.of(merge_request, self._head)
        statuses = await self._pipelines.statuses(self._head, pipelines, {"name": CHECK_NAME, "all": "true"})
        # The same commit can be on another merge request's branch, with a review of its own under way.
        refs = {pipeline.ref for pipeline in pipelines} | {_own_branch(merge_request)}
        bot = await self._api.account()
        own = [status for status in statuses if status.ref in refs and status.author and status.author.id == bot.id]
        return _Survey(merge_request, pipelines, own)

    async def _await_pipeline(self, pauses: Sequence[float], merge_request: MergeRequest) -> tuple[_Survey, bool]:
        """Also say whether one is still due. A status posted before it would create a second pipeline."""
        survey = await self._survey(merge_request)
        if survey.pipelines or survey.merge_request.from_fork or not await self._pipelines.are_configured(self._head):
            return survey, False
        for pause in pauses:
            await self._api.http.sleep(pause)
            if await self._pipelines.of(merge_request, self._head):
                return await self._survey(), False
        return survey, True

    def _place(self, survey: _Survey) -> _Place | None:
        if survey.pipelines:
            return _Place(survey.pipelines[0].sha, survey.pipelines[0].ref, survey.pipelines[0].id)
        branch = _own_branch(survey.merge_request)
        return _Place(self._head, branch, None) if branch else None

    async def _end_unfinished(self, survey: _Survey, state: str, description: str, but: _Place | None = None) -> None:
        for status in survey.own:
            if status.status in _UNFINISHED and not (but and but.holds(status)):
                await self._show(survey, _Place(status.sha, status.ref, status.pipeline_id), state, description)

    async def _show(self, survey: _Survey, place: _Place, state: str, description: str) -> bool:
        """False if GitLab has nowhere to put it."""

        async def landed() -> bool:
            return _shows(await self._survey(), place, state, description)

        if _shows(survey, place, state, description):
            return True
        path = f"{self._merge_request.project_path}/statuses/{place.sha}"
        fields = _fields(place, state, description, survey.merge_request.web_url)
        reply = await self._api.post_once(path, fields, landed)
        for pause in _CONFLICT_PAUSES:
            if reply is None or reply.status != 409:
                break
            await self._api.http.sleep(pause)
            reply = await self._api.post_once(path, fields, landed)
        if reply is None or (state == "running" and "Cannot transition status" in complaint(reply)):
            return True
        return reply.status != 404 and require(reply, "set the commit status").ok


def _own_branch(merge_request: MergeRequest) -> str | None:
    """A fork's branch name means another branch in the target project, often its default one."""
    return None if merge_request.from_fork else merge_request.source_branch


def _shows(survey: _Survey, place: _Place, state: str, description: str) -> bool:
    there = [(status.status, status.description) for status in survey.own if place.holds(status)]
    return there[-1:] == [(state, description)]


def _fields(place: _Place, state: str, description: str, url: str) -> dict[str, str | int]:
    fields = {
        "name": CHECK_NAME,
        "state": state,
        "description": description,
        "ref": place.ref,
        "pipeline_id": place.pipeline_id,
        "target_url": url if len(url) <= _MAX_FIELD_CHARACTERS else None,
    }
    return {name: value for name, value in fields.items() if isinstance(value, str | int)}


def _fit(title: str) -> str:
    line = " ".join(storable(title).split())
    return line if len(line) <= _MAX_FIELD_CHARACTERS else line[: _MAX_FIELD_CHARACTERS - 1] + "…"

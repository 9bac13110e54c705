"""A local stand-in for the public APIs, which fails on cue. See docs/practice-api.md."""

from etl_workbook.practice_api.api import PracticeApi
from etl_workbook.practice_api.messages import Refusal, Request, Response, json_response
from etl_workbook.practice_api.service import Service

__all__ = ["PracticeApi", "Refusal", "Request", "Response", "Service", "json_response"]

"""This module encodes the JSON responses of all routes."""

from typing import Any

import msgspec
from flask import Response


def as_json(value: Any) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")

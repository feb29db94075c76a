"""The languages of reports. It imports nothing, so that a query starts quickly."""

from typing import Literal

Language = Literal["fr", "en"]

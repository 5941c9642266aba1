"""The JSON that users receive. These types are also the OpenAPI schemas and the client's results."""

# ruff: noqa: F403
from wakewhen.model.replies.accounts import *
from wakewhen.model.replies.checks import *
from wakewhen.model.replies.events import *
from wakewhen.model.replies.service import *
from wakewhen.model.replies.watches import *

"""Every bound on an agent's work, in one place."""

from datetime import timedelta
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from surefoot.errors import DefinitionError
from surefoot.tools.contract import explain

Share = Annotated[float, Field(ge=0, le=1)]
Lifetime = Annotated[timedelta, Field(gt=timedelta(0), le=timedelta(days=36_500))]


class Limits(BaseModel):
    """docs/reference.md describes each. A lifetime is a `timedelta` or a number of seconds."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    max_steps: PositiveInt = 8
    max_calls_per_step: PositiveInt = 8
    max_procedure_actions: PositiveInt = 50
    max_parallel_reads: PositiveInt = 8
    max_requests: PositiveInt = 50
    max_choices: PositiveInt = 12
    max_resends: NonNegativeInt = 2
    max_attempts: PositiveInt = 3
    max_misses: PositiveInt = 3
    context_tokens: PositiveInt = 32_000
    min_confidence: Share = 0.5

    confirm_ttl: Lifetime = timedelta(days=1)
    review_ttl: Lifetime = timedelta(days=7)
    accepted_ttl: Lifetime = timedelta(days=7)
    repeat_window: Lifetime = timedelta(days=7)

    tool_timeout: PositiveFloat = 30
    model_timeout: PositiveFloat = 60
    lease_timeout: PositiveFloat = 6
    busy_timeout: PositiveFloat = 60
    burst_wait: Annotated[float, Field(ge=0, le=3600)] = 2
    delivery_attempts: PositiveInt = 14
    delivery_backoff: PositiveFloat = 0.5

    max_message_chars: PositiveInt = 20_000
    max_context_chars: PositiveInt = 4000
    max_attachments: PositiveInt = 10
    max_images: PositiveInt = 4
    max_image_bytes: PositiveInt = 3_750_000
    max_args_chars: PositiveInt = 50_000
    max_result_chars: PositiveInt = 1_000_000
    max_shown_chars: Annotated[int, Field(ge=200)] = 8000
    max_depth: Annotated[int, Field(gt=0, le=100)] = 32
    messages_per_minute: PositiveInt = 600
    user_messages_per_minute: PositiveInt | None = None

    max_session_tokens: PositiveInt | None = None
    max_session_cost: PositiveFloat | None = None
    read_check_rate: Share = 1

    def __init__(self, **limits: Any) -> None:
        try:
            super().__init__(**limits)
        except ValidationError as error:
            raise DefinitionError(f"bad Limits: {explain(error)}") from error

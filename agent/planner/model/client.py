"""Asks the provider, once. This is the only module that imports the optional extra."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

import pydantic_ai
from pydantic_ai import Agent
from pydantic_ai.exceptions import OutputRetriesExceeded
from pydantic_ai.models import Model

from agent.planner.model.form import INSTRUCTIONS, Form, Unusable
from clerkwell.settings import LanguageModel

_MOST_TOKENS = 4096

pydantic_ai.BANNER_ENABLED = False


def ask(model: LanguageModel, prompt: str) -> Form:
    """Raises Unusable, whatever goes wrong."""
    # Unlike asyncio.run, this leaves the thread's own loop alone, and does not wait for a name look-up that hangs.
    with closing(asyncio.new_event_loop()) as loop:
        try:
            return loop.run_until_complete(_ask(model, prompt))
        except Unusable:
            raise
        except TimeoutError:
            raise Unusable(f"no answer within {model.timeout_seconds:g} s") from None
        except OutputRetriesExceeded:
            raise Unusable("the answer is no valid form") from None
        except Exception as error:  # noqa: BLE001 - A server can make the library fail in any way.
            # An error's own text may quote the key or the message.
            status = getattr(error, "status_code", None)
            name = type(error).__name__.removeprefix("_HTTP")
            raise Unusable(f"{name} (HTTP {status})" if status else name) from None


async def _ask(model: LanguageModel, prompt: str) -> Form:
    async with _connected(model) as connected, asyncio.timeout(model.timeout_seconds):
        agent = Agent(connected, output_type=Form, instructions=INSTRUCTIONS, retries=0)
        result = await agent.run(prompt, model_settings={"max_tokens": _MOST_TOKENS})
    # What was cut short can still be a valid form, without its last lines.
    if (reason := result.response.finish_reason) in ("length", "content_filter", "error"):
        raise Unusable(f"the answer was cut short ({reason})")
    return result.output


@asynccontextmanager
async def _connected(model: LanguageModel) -> AsyncIterator[Model]:
    """Nothing is retried: the sender is waiting, and the grammar's question is ready."""
    # Left unset, the key and the address would be taken from variables that are meant for other programs.
    key = model.api_key.get_secret_value() if model.api_key else "none"
    if model.provider == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        url = model.base_url or "https://api.anthropic.com"
        async with AsyncAnthropic(api_key=key, base_url=url, max_retries=0) as anthropic:
            yield AnthropicModel(model.name, provider=AnthropicProvider(anthropic_client=anthropic))
    else:
        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        url = model.base_url or "https://api.openai.com/v1"
        async with AsyncOpenAI(api_key=key, base_url=url, max_retries=0) as openai:
            yield OpenAIChatModel(model.name, provider=OpenAIProvider(openai_client=openai))

"""One agent with one tool, on Pydantic AI."""

from pydantic_ai import Agent

agent = Agent("openai-chat:gpt-4o-mini", instructions="Greet people in their language.")


@agent.tool_plain
def language() -> str:
    return "French"


print(agent.run_sync("Hello").output)

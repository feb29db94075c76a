"""Tell a program's agents and their conversations apart, from its requests alone."""

import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass

from agentlab.record.protocols.base import Prompt
from agentlab.runs.events import Usage

# ADK adds this sentence to each agent's instruction.
_ADK_NAME = re.compile(r'Your internal name is \\"(\w{1,40})\\"')


@dataclass
class Conversation:
    task: str
    turn: int = 0
    attempt: int = 1
    in_flight: bool = False

    def call_ended(self, *, ok: bool) -> None:
        self.in_flight = False
        if ok:
            self.turn, self.attempt = self.turn + 1, 1
        else:
            self.attempt += 1


@dataclass
class ProgramAgent:
    """The calls that share an instruction, a model and tools."""

    name: str
    fingerprint: str
    most_unseen_input: int = 0
    """The most input that one call was billed beyond what its size allowed for: files, tools."""
    most_output: int = 0

    def learn(self, usage: Usage, size_tokens: int) -> None:
        self.most_unseen_input = max(self.most_unseen_input, usage.input_tokens - size_tokens)
        self.most_output = max(self.most_output, usage.output_tokens)


class Agents:
    def __init__(self) -> None:
        self._agents: dict[str, ProgramAgent] = {}
        self._conversations: dict[tuple[str, str], list[Conversation]] = {}
        self._tasks: Counter[str] = Counter()

    def place(self, model: str, prompt: Prompt) -> tuple[ProgramAgent, Conversation]:
        """A call goes on with the idle conversation that opened as it does, or starts one."""
        identity = json.dumps([model, prompt.instruction, prompt.tools])
        fingerprint = _digest(identity)
        if fingerprint not in self._agents:
            self._agents[fingerprint] = ProgramAgent(self._name(identity), fingerprint)
        agent = self._agents[fingerprint]
        key = (agent.name, _digest(json.dumps(prompt.opening)))
        alike = self._conversations.setdefault(key, [])
        conversation = next((one for one in alike if not one.in_flight), None)
        if conversation is None:
            self._tasks[agent.name] += 1
            number = self._tasks[agent.name]
            conversation = Conversation(agent.name if number == 1 else f"{agent.name}#{number}")
            alike.append(conversation)
        conversation.in_flight = True
        return agent, conversation

    def _name(self, identity: str) -> str:
        if named := _ADK_NAME.search(identity):
            # Our own judge is left out of every figure; a program's is part of its work.
            return "judge-agent" if named[1] == "judge" else named[1]
        return f"agent-{len(self._agents) + 1}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]

"""Has Inspect 0.3.299 write the logs of this folder, with its mock model. The JSON is then gzipped.

The other files are from promptfoo 0.123.1, and its `echo` provider:

    promptfoo eval -c words.yaml -o promptfoo.json -o promptfoo.jsonl --filter-providers echo
    promptfoo eval -c words.yaml -o promptfoo-broken.json --repeat 2
"""

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes, match
from inspect_ai.solver import generate


def model(name, right_answers):
    def answer(messages, tools, choice, config):
        number = int(messages[-1].text.split()[1])
        if name == "flaky" and number == 3:
            raise RuntimeError("no answer")
        text = str(2 * number) if number < right_answers else "no idea"
        output = ModelOutput.from_content(name, text)
        output.usage = ModelUsage(input_tokens=10, input_tokens_cache_read=5, output_tokens=2)
        return output

    return get_model(f"mockllm/{name}", custom_outputs=answer)


@inspect_ai.task
def doubling():
    samples = [Sample(input=f"Double {n} please", target=str(2 * n)) for n in range(8)]
    return inspect_ai.Task(dataset=samples, solver=generate(), scorer=[includes(), match()])


if __name__ == "__main__":
    quiet = {"log_dir": ".", "display": "none"}
    inspect_ai.eval(doubling(), model=model("strong", 8), **quiet)
    inspect_ai.eval(doubling(), model=model("weak", 1), log_format="json", **quiet)
    inspect_ai.eval(doubling(), model=model("flaky", 6), epochs=2, fail_on_error=False, **quiet)

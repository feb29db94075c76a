"""The simulated baseline against the reference run, and the schedule against that baseline.

Everything here is simulated, in real time. It takes about four minutes.
"""

import asyncio
import tempfile
from pathlib import Path

from agentlab.api import run_dossier
from agentlab.config import ROLES, load_settings
from agentlab.model.choice import DEFAULTS

SIMULATED = {role: f"simulator:{DEFAULTS[role][0]}" for role in ROLES}
REFERENCE = {
    "plan": 5.3,
    "research": 6.0,
    "synthesis": 27.9,
    "calls": 16,
    "input_tokens": 27_007,
    "output_tokens": 9_322,
}


def dossier(root, **variables):
    settings = load_settings(model=SIMULATED, output_root=root, **({"sim_speed": 1} | variables))
    return asyncio.run(run_dossier(settings=settings))


def length(measures):
    return len(Path(measures.folder, "dossier.md").read_text("utf-8"))


def main():
    with tempfile.TemporaryDirectory() as root:
        for impl in ("main", "adk"):
            dossier(root, impl=impl, sim_speed=1000)
            base = dossier(root, impl=impl, parallel=4, synthesis="single", prefetch="off")
            figures = base.phases | base.model_dump()
            print(f"{impl}, simulated baseline: {base.duration_s:.1f} s, ${base.cost_usd:.4f}")
            for name, real in REFERENCE.items():
                gap = figures[name] / real - 1
                print(
                    f"  {name}: {figures[name]:g} for {real:g} on Gemini, {gap:+.0%} (target 15%)"
                )
            for parallel, target in ((4, 2), (8, 2.5), (16, 3)):
                fast = dossier(
                    root, impl=impl, parallel=parallel, synthesis="sections", prefetch="on"
                )
                print(
                    f"  sections at --parallel {parallel}: {fast.duration_s:.1f} s, "
                    f"{base.duration_s / fast.duration_s:.2f}x faster (target {target}x), "
                    f"cost {fast.cost_usd / base.cost_usd:.2f}x (target 1.2x), "
                    f"length {length(fast) / length(base):.0%}, "
                    f"facts lost {len(set(fast.missed) - set(base.missed))}"
                )


if __name__ == "__main__":
    main()

"""A case that runs in a blink, and tables of runs."""

from pathlib import Path

RUBRIC = """
subjects = ["Arvel", "Brume"]

[[item]]
name = "Arvel's latency"
weight = 1
subject = "Arvel"
value = "210 ms"
"""


def small_case(name="case"):
    folder = Path(name)
    (folder / "corpus").mkdir(parents=True)
    (folder / "request.md").write_text("Compare the latency of Arvel and Brume.")
    (folder / "rubric.toml").write_text(RUBRIC)
    for vendor, latency in (("Arvel", 210), ("Brume", 480)):
        text = f"# {vendor}\n\nThe latency of {vendor} is {latency} ms on a normal day.\n"
        (folder / "corpus" / f"{vendor.lower()}.md").write_text(text)
    return folder


def table(name, metric="duration_s", **configs):
    rows = [f"{config},{value}" for config, values in configs.items() for value in values]
    Path(name).write_text("\n".join([f"config,{metric}", *rows]))
    return name


def on(document, metric):
    return [c for c in document["comparisons"] if c["metric"] == metric]


def runs_of(document):
    return [run for config in document["configs"] for run in config["runs"]]


def said(document):
    return " ".join(s for answer in document["verdict"] for s in answer["sentences"])

import subprocess
import sys
from pathlib import Path

import pytest

from agentlab.analyst.reading import ReadOptions
from agentlab.analyst.reading.script import recompute_script
from tests.analyst.reading.helpers import read

HOSTILE = 'region \'""") + __import__ {0} $x \\'


def printed(script):
    Path("elsewhere").mkdir(exist_ok=True)
    Path("elsewhere/analyse.py").write_text(script, encoding="utf-8")
    output = subprocess.check_output([sys.executable, "analyse.py"], cwd="elsewhere", text=True)
    return dict(line.strip().rsplit(maxsplit=1) for line in output.splitlines() if line)


@pytest.mark.parametrize(
    "text",
    [
        f"Ventes\ndate;{HOSTILE};ca\n13/01/2025;Lyon;1,5\n13/02/2025;lyon ;2\nTotal;;3,5",
        f"année;{HOSTILE};janv.;févr.\n2025;Lyon;1,5;2",
    ],
)
def test_the_script_reads_the_original_file_again(text):
    script = recompute_script("export.csv", ReadOptions(), read(text))
    figures = printed(script)
    assert (figures["2025-01"], figures["2025-02"], figures[HOSTILE]) == ("1.50", "2.00", "3.50")
    Path("export.csv").write_text(text.replace("1,5", "9,5"), encoding="utf-8")
    assert printed(script)["2025-01"] == "9.50"


def test_a_small_file_needs_no_heavy_library():
    Path("a.csv").write_text("date,shop,amount\n2025-01-13,A,1")
    program = (
        "import sys; from agentlab.analyst.reading import read_sales; read_sales('a.csv');"
        "print({'pandas', 'numpy', 'sqlalchemy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"

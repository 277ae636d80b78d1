import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("forge", ["github", "gitlab"])
def test_the_demo_goes_from_red_to_green(forge):
    command = [sys.executable, "-m", "tests.demo", forge]
    output = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=True).stdout
    assert re.findall(r"Check bbj-bot: (\w+)", output) == ["failure", "success"]
    assert re.findall(r"Comment on ([\w.]+)", output) == ["README.md", "order.bbj"]

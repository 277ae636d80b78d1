"""Runs the Dockerfile's build stage, command and health check in a folder, with no container engine.

python -m tests.deploy.rehearse_image EMPTY_FOLDER. It installs packages, so it is not part of `make test`.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx2

from tests.deploy.dockerfile import ROOT, stages
from tests.fakes.service import Process
from tests.fakes.serving import free_port


def build(instructions, source, prefix):
    source.mkdir()
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for keyword, arguments in instructions:
        if keyword == "COPY":
            *names, target = arguments.split()
            for name in names:
                (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / target)
        elif keyword == "RUN":
            command = arguments.replace("/opt/bbj-bot", str(prefix))
            subprocess.run(command, shell=True, cwd=source, env=environment, stdout=subprocess.DEVNULL, check=True)
    shutil.rmtree(source)


def start_and_stop(image, folder, prefix):
    environment = dict(pair.split("=", 1) for pair in image["ENV"].split())
    environment["PATH"] = environment["PATH"].replace("/opt/bbj-bot", str(prefix)).replace("$PATH", os.defpath)
    environment |= {"BBJ_BOT_DATA_DIR": str(folder / "data"), "BBJ_BOT_HOST": "127.0.0.1", "PORT": str(free_port())}
    health_check = json.loads(image["HEALTHCHECK"].partition("CMD ")[2])
    os.chdir(folder)
    service = Process(json.loads(image["ENTRYPOINT"]) + json.loads(image["CMD"]), environment, folder / "log")
    try:
        service.started()
        subprocess.run(health_check, env=environment, check=True)
        assert "set-up link" in httpx2.get(f"{service.url}/setup", trust_env=False).text, "templates are missing"
        assert service.stop() == 0, service.output
    finally:
        service.kill()


def main(folder):
    building, final = stages()
    build(building, folder / "source", folder / "installed")
    start_and_stop(dict(final), folder, folder / "installed")
    print("The image's build steps, command and health check work.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

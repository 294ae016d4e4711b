"""Every YAML example and command in the manual is run, and every link and file that it names exists."""
import os
import re
import subprocess

import pytest

from harness import BUILD, ROOT, oddout

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# test_install.py runs the first two, in a clone and on a bare Debian; the third runs this file.
RUN_ELSEWHERE = {"deploy/demo.sh\n", "sudo meson install -C build\n", "tests/run.sh\n"}
# A reader keeps `oddout up` running in one terminal, and goes on in another.
IN_BACKGROUND = r"""oddout up \1 & trap "kill $!; wait" EXIT
for _ in $(seq 600); do oddout status \1 >/dev/null 2>&1 && break; sleep 0.1; done"""


def blocks(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.M | re.S)
    return [pytest.param(text, id=f"{page.name}-{number}") for page in PAGES
            for number, text in enumerate(fence.findall(page.read_text()))
            if text not in RUN_ELSEWHERE]


@pytest.mark.parametrize("text", blocks("yaml"))
def test_fleet_file_is_valid(text, tmp_path):
    (tmp_path / "fleet.yaml").write_text(text)
    oddout("check", "--no-key", tmp_path / "fleet.yaml")


@pytest.mark.xdist_group("fixed_ports")
@pytest.mark.parametrize("text", blocks("sh"))
def test_commands_succeed(text, tmp_path, request):
    for path in ROOT.iterdir():
        if not path.name.startswith("build"):
            (tmp_path / path.name).symlink_to(path)
    (tmp_path / "build").symlink_to(BUILD)
    if "intel-lab" in text:
        for path in (request.getfixturevalue("data") / "exports").glob("intel-lab*"):
            (tmp_path / path.name).symlink_to(path)
    script = re.sub(r"^oddout up (\S+).*$", IN_BACKGROUND, text, flags=re.M)
    subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=tmp_path, check=True, timeout=300,
                   env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_exist(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists() and (not anchor or anchor in anchors(linked)), f"{target}#{anchor}"
    for path in re.findall(r"`((?:cli|common|coordinator|daemon|deploy|proto|tests)/[\w./-]*)[` ]", text):
        assert (ROOT / path).exists(), path
